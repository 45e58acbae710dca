import { bareName } from '../actors.js';
import type { Aggregate, Stamp } from '../aggregate.js';
import { chatAggregate as chats } from '../chat/chat.js';
import {
  markDelivered,
  takeReport,
  undeliveredBriefs,
  type DelegateReport,
  type Delegation,
} from '../delegation/delegation.js';
import { wakeIssue } from '../delegation/issue-delegation.js';
import { issueAggregate as issues } from '../issue/aggregate.js';
import type { Issue } from '../issue/issue.js';
import { wakePlan } from '../plan/orchestration.js';
import { isPlanId } from '../plan/plan-ids.js';
import { planAggregate as plans } from '../plan/plan.js';
import { endErrand, markPosted, receiveBrief } from '../session/mail.js';
import { isSessionId, sessionAggregate as sessions, type Session } from '../session/session.js';
import { distinct } from '../text.js';
import { fileErrand } from './router.test-support.js';
import type { Task, World } from './world.test-support.js';

export function* deliverBriefs<State extends Stamp & { delegation: Delegation }>(
  world: World,
  aggregate: Aggregate<State>,
  sender: State,
): Task {
  const briefs = undeliveredBriefs(sender.delegation);
  if (briefs.length === 0) return;
  for (const member of distinct(briefs.map(({ to }) => to))) {
    yield;
    world.change(sessions, `s-${member}`, (session) =>
      briefs.filter(({ to }) => to === member).flatMap((brief) => receiveBrief(session, brief)),
    );
  }
  yield;
  world.change(aggregate, sender.id, ({ delegation }) => markDelivered(delegation, briefs));
}

export function* emptyOutbox(world: World, session: Session): Task {
  yield* deliverBriefs(world, sessions, session);
  for (const { id, filing } of session.unfiled) {
    if (filing?.draft) yield* fileErrand(world, id, { ...filing, draft: filing.draft });
  }
  for (const report of session.outbox) {
    yield;
    deliverReport(world, report);
  }
  yield;
  world.change(sessions, session.id, (current) => markPosted(current, session));
}

export function* reportErrand(world: World, errand: Issue): Task {
  if (errand.serves.length === 0) return;
  yield;
  world.change(sessions, `s-${bareName(errand.reporter)}`, (session) => endErrand(session, errand));
}

function deliverReport(world: World, report: DelegateReport): unknown {
  const { sender } = report;
  if (isSessionId(sender))
    return world.change(sessions, sender, ({ delegation }) => takeReport(delegation, report));
  return isPlanId(sender)
    ? world.change(plans, sender, (plan) =>
        wakePlan(plan, report, world.load(chats, plan.chat).archived),
      )
    : world.change(issues, sender, (issue) =>
        wakeIssue(issue, report, world.load(chats, issue.chat).archived),
      );
}
