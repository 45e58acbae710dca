import {
  Reason,
  RunKind,
  RunOutcome,
  Status,
  type Change,
  type Fact,
  type Plain,
} from '@cadre/contracts';
import { asMember } from '../actors.js';
import { hasReportsToSee } from '../delegation/delegation.js';
import { delegate } from '../delegation/issue-delegation.js';
import { unlessAimless, type Delegated } from '../delegation/send-briefs.js';
import { beginReview } from '../review/review.js';
import { runtimeForExecution } from '../runs/choose-runtime.js';
import { claim, endRun, mayRestartFree } from '../runs/run-history.js';
import type { RunResult } from '../runs/run-result.js';
import { memberWithId, sourceNamed, type Workspace } from '../workspace/workspace.js';
import { commentFromRun, followSummons } from './comments.js';
import { decideInTurn } from './evolve.js';
import { reassessRisk } from './filing.js';
import { originOf, waitsFor, type Issue } from './issue.js';
import { block, enqueue, move, remark, wait } from './moves.js';

export type Execution =
  | { readonly kind: 'done'; readonly change: Plain<Change> }
  | { readonly kind: 'question'; readonly question: string; readonly work: Plain<Change> }
  | Delegated
  | { readonly kind: 'blocked'; readonly cause: string }
  /** Set-up fails, or the source's check fails without the change too. */
  | { readonly kind: 'source_broken'; readonly cause: string }
  /** The run could not start here, as when there is no sandbox. */
  | { readonly kind: 'refused'; readonly cause: string };

export function awaitsExecution(issue: Issue): boolean {
  return waitsFor(issue, Reason.CAPACITY) && !issue.live && !issue.summons;
}

export function claimExecution(issue: Issue, workspace: Workspace, worker: string): Fact[] {
  if (!awaitsExecution(issue) || workspace.paused) return [];
  if (!sourceNamed(workspace, issue.draft.source)) {
    return block(
      issue,
      Reason.SOURCE_BROKEN,
      `The source ${issue.draft.source} is no longer in the config.`,
    );
  }
  const assignee = memberWithId(workspace, issue.assignee);
  if (!assignee)
    return decideInTurn(issue, [{ case: 'issueAssigned', value: { assignee: '' } }], enqueue);
  const runtime = runtimeForExecution(issue, workspace, assignee);
  return [
    claim(issue, originOf(issue), {
      kind: RunKind.EXECUTE,
      member: assignee.id,
      worker,
      configVersion: workspace.configVersion,
      ...runtime,
    }),
    move(Status.IN_PROGRESS),
  ];
}

/** A result counts only while its run is still the live one: after a takeover or a cancel it is dropped. */
export function finishExecution(
  issue: Issue,
  workspace: Workspace,
  result: RunResult<Execution>,
): Fact[] {
  const { live } = issue;
  if (live?.id !== result.run) return [];
  const end = (outcome: RunOutcome, summary: string): Fact[] =>
    decideInTurn(
      issue,
      commentFromRun(issue, workspace, result.comment),
      endRun(issue, outcome, summary, result.record),
    );
  const then = (facts: Fact[], ...steps: ((issue: Issue) => Fact[])[]): Fact[] =>
    decideInTurn(issue, facts, ...steps, (next) => followSummons(next, workspace));

  const ending: RunResult<Execution>['ending'] =
    result.ending.kind === 'done' && hasReportsToSee(issue.delegation, live.member)
      ? {
          kind: 'delegated',
          asks: [],
          archived: false,
          summary: result.ending.change.summary,
          work: result.ending.change,
        }
      : unlessAimless(result.ending, issue.delegation, live.member);
  switch (ending.kind) {
    case 'done': {
      const ended = end(RunOutcome.DONE, ending.change.summary);
      return then(ended, (next) =>
        next.summons?.takesOver
          ? decideInTurn(next, [{ case: 'workKept', value: { change: ending.change } }], enqueue)
          : decideInTurn(
              next,
              [{ case: 'changeCaptured', value: { change: ending.change } }],
              (captured) => reassessRisk(captured, workspace),
              (captured) => beginReview(captured, workspace),
            ),
      );
    }
    case 'question':
      return then(
        [
          ...end(RunOutcome.QUESTION, ending.question),
          { case: 'workKept', value: { change: ending.work } },
          remark(ending.question, asMember(live.member)),
        ],
        (next) => wait(next, Reason.QUESTION, { detail: ending.question }),
      );
    case 'delegated':
      return then(
        [
          ...end(RunOutcome.DELEGATED, ending.summary),
          { case: 'workKept', value: { change: ending.work } },
        ],
        (next) => delegate(next, workspace, live, ending),
      );
    case 'over_budget':
      return then(end(RunOutcome.OVER_BUDGET, ending.cause), (next) =>
        block(next, Reason.BUDGET, `It is over budget: ${ending.cause}.`),
      );
    case 'interrupted':
      return then(end(RunOutcome.INTERRUPTED, ending.cause), (next) =>
        mayRestartFree(issue)
          ? enqueue(next)
          : block(next, Reason.NEEDS_HELP, `Its runs keep being interrupted: ${ending.cause}`),
      );
    case 'source_broken':
    case 'refused':
      return then(end(RunOutcome.INTERRUPTED, ending.cause), (next) =>
        block(
          next,
          ending.kind === 'refused' ? Reason.NEEDS_HELP : Reason.SOURCE_BROKEN,
          ending.cause,
        ),
      );
    case 'blocked':
    case 'failed':
      return then(
        end(ending.kind === 'blocked' ? RunOutcome.BLOCKED : RunOutcome.FAILED, ending.cause),
        (next) => {
          const lastStraw = whyNoMoreAttempts(issue, workspace, ending.kind);
          return lastStraw && !next.summons?.takesOver
            ? block(next, Reason.NEEDS_HELP, `${lastStraw}: ${ending.cause}`)
            : enqueue(next);
        },
      );
  }
}

/** Judged on the issue as it was during the run that failed. */
function whyNoMoreAttempts(
  issue: Issue,
  { config }: Workspace,
  ending: 'blocked' | 'failed',
): string | undefined {
  if (issue.live?.localFirst) {
    if (!config.premiumFallback)
      return 'The local model did not finish, and premium_fallback is off';
    return issue.escalated
      ? 'The local model did not finish, and the one escalation is spent'
      : undefined;
  }
  if (ending === 'blocked') return `${issue.assignee} is blocked`;
  if (issue.escalating) return 'The one escalation failed too';
  return issue.attempts >= config.maxAttempts
    ? `Attempt ${issue.attempts} of ${config.maxAttempts} failed`
    : undefined;
}
