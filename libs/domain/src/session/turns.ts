import { RunKind, RunOutcome, type Fact } from '@cadre/contracts';
import { jointAnchor } from '../delegation/anchor.js';
import { MAX_DELEGATIONS, type Refused } from '../delegation/delegation.js';
import { sendBriefs, type Delegated } from '../delegation/send-briefs.js';
import { runtimeFor } from '../runs/choose-runtime.js';
import {
  claim,
  endRun,
  mayRestartFree,
  outcomeOfSetback,
  type Claim,
} from '../runs/run-history.js';
import type { RunResult } from '../runs/run-result.js';
import { memberWithId, type Workspace } from '../workspace/workspace.js';
import { askForAction, planIssues, type ServingDraft } from './errands.js';
import { waitsOnOthers } from './evolve-session.js';
import { closeBriefs } from './mail.js';
import { decideSessionInTurn, type HeldBrief, type Session } from './session.js';

/** How a turn ends. `for` names the briefs that it is about; with none it is about the whole batch. */
export type Turn = { readonly for: readonly string[] } & (
  | {
      readonly kind: 'reported';
      readonly outcome: string;
      readonly summary: string;
      readonly diary: boolean;
      readonly issues: readonly ServingDraft[];
    }
  | { readonly kind: 'action'; readonly action: string; readonly summary: string }
  | Delegated
);

const MAX_TURNS_OPEN = 3;

/** Everything that is ready goes into one turn, except that what may not leave the building is kept apart. */
export function nextBatch({ live, held }: Session): HeldBrief[] {
  const ready = live ? [] : held.filter((each) => each.ready);
  return ready.filter(({ brief }) => brief.anchor?.localOnly === ready[0]?.brief.anchor?.localOnly);
}

export function batchOf({ held, batch }: Session): HeldBrief[] {
  return held.filter(({ brief }) => batch.includes(brief.id));
}

export function isLocalOnly(briefs: readonly HeldBrief[]): boolean {
  return briefs.some(({ brief }) => brief.anchor?.localOnly);
}

export function claimTurn(session: Session, workspace: Workspace, worker: string): Fact[] {
  const batch = nextBatch(session);
  const [first] = batch;
  if (!first || workspace.paused) return [];
  const member = memberWithId(workspace, session.member);
  if (!member)
    return closeBriefs(session, batch, 'failed', `${session.member} is no longer on the team.`);
  const runtime = runtimeFor(workspace, member, [{ localOnly: isLocalOnly(batch) }]);
  return [
    { case: 'turnBegan', value: { briefs: batch.map(({ brief }) => brief.id) } },
    claim(session, first.brief.anchor?.parent ?? '', {
      kind: RunKind.BRIEF,
      member: member.id,
      runtime,
      worker,
      configVersion: workspace.configVersion,
    }),
  ];
}

export function finishTurn(
  session: Session,
  workspace: Workspace,
  { run, ending, record }: RunResult<Turn>,
): Fact[] {
  const { live } = session;
  if (live?.id !== run) return [];
  if ('cause' in ending) {
    if (ending.kind === 'interrupted' && mayRestartFree(session))
      return endRun(session, RunOutcome.INTERRUPTED, ending.cause, record);
    return [
      ...endRun(session, outcomeOfSetback(ending), ending.cause, record),
      ...closeBriefs(
        session,
        batchOf(session),
        'failed',
        `The turn ended with no report: ${ending.cause}`,
      ),
    ];
  }

  const meant =
    ending.for.length > 0
      ? session.held.filter(({ brief }) => ending.for.includes(brief.id))
      : batchOf(session);
  const ended = endRun(
    session,
    ending.kind === 'reported' ? RunOutcome.DONE : RunOutcome.DELEGATED,
    ending.summary,
    record,
  );
  const acted = decideSessionInTurn(session, ended, (next) =>
    act(next, workspace, live, ending, meant),
  );
  const deferred = acted.flatMap((fact) =>
    fact.case === 'briefsDeferred' ? fact.value.briefs : [],
  );
  return decideSessionInTurn(session, acted, (next) =>
    leaveOpen(
      next,
      batchOf(next).filter(({ brief }) => !deferred.includes(brief.id)),
    ),
  );
}

function act(
  session: Session,
  workspace: Workspace,
  run: Claim,
  turn: Turn,
  meant: HeldBrief[],
): Fact[] {
  const [first] = meant;
  if (turn.kind === 'reported' && turn.issues.length === 0)
    return closeBriefs(session, meant, turn.outcome, turn.summary, turn.diary);
  // Waiting on is no new delegation, and a `for` that names nothing held does nothing.
  if (!first?.brief.anchor || (turn.kind === 'delegated' && turn.asks.length === 0)) return [];
  const spent = meant.filter(({ deferred }) => deferred >= MAX_DELEGATIONS);
  if (spent.length > 0)
    return closeBriefs(
      session,
      spent,
      'blocked',
      `${session.member} has passed this on ${MAX_DELEGATIONS} times and needs help. ${turn.summary}`,
    );

  const joint = jointAnchor(
    first.brief.anchor,
    meant.map(({ brief }) => brief),
  );
  switch (turn.kind) {
    case 'delegated': {
      const anchor = { ...joint, localOnly: isLocalOnly([...meant, ...batchOf(session)]) };
      const sender = {
        id: session.id,
        run,
        anchor,
        pending: session.delegation.pending,
        parents: meant.map(({ brief }) => brief),
      };
      const sent = sendBriefs(sender, { ...turn, work: first.brief.work }, workspace.config);
      return [sent, defer(meant, sent.value.refusals)];
    }
    case 'action': {
      const asked = askForAction(workspace, run, joint, meant, turn);
      return 'code' in asked
        ? [defer(meant, [asked])]
        : [{ case: 'errandsPlanned', value: { errands: [asked] } }, defer(meant)];
    }
    case 'reported': {
      const errands = planIssues(session, workspace, run, meant, turn.issues);
      if ('code' in errands) return [defer(meant, [errands])];
      const served = session.held.filter(({ brief }) =>
        errands.some(({ filing }) => filing?.serves.includes(brief.id)),
      );
      return [
        { case: 'errandsPlanned', value: { errands } },
        defer(served),
        ...closeBriefs(
          session,
          meant.filter((held) => !served.includes(held)),
          turn.outcome,
          turn.summary,
          turn.diary,
        ),
      ];
    }
  }
}

function defer(briefs: readonly HeldBrief[], refusals: Refused[] = []): Fact {
  return {
    case: 'briefsDeferred',
    value: { briefs: briefs.map(({ brief }) => brief.id), refusals },
  };
}

/** A brief that a turn neither closed nor put off goes into the next, three times at most. */
function leaveOpen(session: Session, untouched: readonly HeldBrief[]): Fact[] {
  const open = untouched.filter((held) => !waitsOnOthers(session, held));
  const last = open.filter(({ leftOpen }) => leftOpen + 1 >= MAX_TURNS_OPEN);
  const briefs = open.filter((held) => !last.includes(held)).map(({ brief }) => brief.id);
  return [
    ...closeBriefs(
      session,
      last,
      'failed',
      `${session.member} left it open for ${MAX_TURNS_OPEN} turns.`,
    ),
    ...(briefs.length > 0 ? [{ case: 'briefsLeftOpen', value: { briefs } } as const] : []),
  ];
}
