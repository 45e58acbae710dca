import { PlanStage, Reason, Status } from '@cadre/contracts';
import { issueAggregate as issues } from '../issue/aggregate.js';
import { isFinished, isTerminal, waitsFor, type Issue } from '../issue/issue.js';
import { childIds } from '../plan/plan-ids.js';
import { planAggregate as plans } from '../plan/plan.js';
import { repositoryAggregate as repositories } from '../repository/repository.js';
import { valuesOf } from '../scenario.test-support.js';
import { sessionAggregate as sessions } from '../session/session.js';
import { insist } from './guarantees.test-support.js';
import type { World } from './world.test-support.js';

/** What must hold whenever nothing is left to do. */
export function inspectRest(world: World): void {
  for (const issue of world.all(issues)) {
    insist(
      !issue.live && !issue.summons && (isFinished(issue) || waitsForSomeone(world, issue)),
      'an open issue waits for a person or a blocker',
      issue,
    );
    const landed = world.branch
      .filter((each) => each.issue === issue.id)
      .map(({ commit, digest }) => `${commit} ${digest}`);
    const hasDiff = issue.status === Status.DONE && issue.change?.files.length;
    insist(
      landed.join() === (hasDiff ? `${issue.commit} ${issue.change.digest}` : ''),
      'what is done landed once, and nothing else did',
      issue,
    );
    const lives = world
      .history(issues, issue.id)
      .flatMap(({ facts }) => valuesOf(facts, 'changeCaptured'));
    insist(
      world.actionsRun.filter((id) => id === issue.id).length <= lives.length,
      'an action runs once for each asking',
      issue,
    );
  }
  for (const repository of world.all(repositories))
    insist(
      repository.held.length + repository.waiting.length === 0,
      'no lease is held or wanted needlessly',
      repository,
    );
  for (const plan of world.all(plans)) {
    const children = childIds(plan).map((id) => world.load(issues, id));
    const reports = world
      .history(plans, plan.id)
      .flatMap(({ facts }) => valuesOf(facts, 'reportWritten'));
    insist(
      reports.length === (plan.stage === PlanStage.REPORTED ? 1 : 0),
      'a plan reports once',
      plan,
    );
    if (plan.stage === PlanStage.UNDER_WAY)
      insist(!children.every(isTerminal), 'a plan with nothing open has reported', plan);
    if (
      plan.stage === PlanStage.UNDER_WAY &&
      !children.some((child) => waitsFor(child, Reason.DELEGATE))
    )
      insist(plan.stalled, 'the chat is told when only people can move a plan', plan);
    if (plan.stage === PlanStage.PLANNING || plan.stage === PlanStage.REPORTING)
      insist(
        plan.delegation.pending.some(({ id }) => isHeldUp(world, id)),
        'the orchestrator waits only for a delegate',
        plan,
      );
  }
  reportsWakeOnce(world);
}

function waitsForSomeone(world: World, issue: Issue): boolean {
  const blockers = issue.waiting?.on.map((id) => world.load(issues, id)) ?? [];
  if (waitsFor(issue, Reason.DEPENDENCY)) return blockers.length > 0 && !blockers.some(isTerminal);
  if (waitsFor(issue, Reason.BLOCKER_FAILED))
    return blockers.every((blocker) => isTerminal(blocker) && blocker.status !== Status.DONE);
  if (waitsFor(issue, Reason.DELEGATE))
    return issue.delegation.pending.some(({ id }) => isHeldUp(world, id));
  return issue.waiting?.needsPerson === true;
}

/** At rest a brief is open only for the sake of an open issue, at some depth. */
function isHeldUp(world: World, id: string): boolean {
  return world
    .all(sessions)
    .some(({ held, delegation }) =>
      held.some(
        ({ brief, errands }) =>
          brief.id === id &&
          (errands.some((errand) => !errand.end && !isTerminal(world.load(issues, errand.id))) ||
            delegation.pending.some(
              (sent) => sent.serves.includes(id) && isHeldUp(world, sent.id),
            )),
      ),
    );
}

function reportsWakeOnce(world: World): void {
  const facts = world.commits.flatMap((commit) => commit.facts);
  const written = valuesOf(facts, 'briefsClosed').flatMap(({ reports }) => reports);
  const received = valuesOf(facts, 'reportReceived').flatMap(({ report }) => report ?? []);
  const briefs = valuesOf(facts, 'briefsSent').flatMap((sent) => sent.briefs);
  for (const brief of briefs) {
    const [wrote, woke] = [written, received].map((reports) =>
      reports.filter((report) => report.briefs.includes(brief.id)),
    );
    const expected = isHeldUp(world, brief.id) ? 0 : 1;
    insist(
      wrote?.length === expected && woke?.length === expected,
      'a brief is closed once, and its requester woken once',
      brief,
    );
    const sharing = briefs.filter(({ id }) => woke?.[0]?.briefs.includes(id));
    insist(
      sharing.every(({ from, sender }) => from === brief.from && sender === brief.sender),
      'each requester has a report of its own',
      brief,
    );
  }
}
