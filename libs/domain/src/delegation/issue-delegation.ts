import { Reason, Status, type Fact } from '@cadre/contracts';
import { CADRE } from '../actors.js';
import { decideInTurn } from '../issue/evolve.js';
import { isFinished, waitsFor, type Issue } from '../issue/issue.js';
import { block, enqueue, wait } from '../issue/moves.js';
import { continueReview, park } from '../review/review.js';
import type { Claim } from '../runs/run-history.js';
import type { Workspace } from '../workspace/workspace.js';
import { anchorOfIssue } from './anchor.js';
import {
  delegatesOf,
  MAX_DELEGATIONS,
  sleeps,
  takeReport,
  type DelegateReport,
} from './delegation.js';
import { sendBriefs, type Delegated } from './send-briefs.js';

export function hasDelegatedTooOften(
  { delegation }: Pick<Issue, 'delegation'>,
  { asks }: Delegated,
): boolean {
  return asks.length > 0 && delegation.turns >= MAX_DELEGATIONS;
}

export function briefsOfIssue(
  issue: Issue,
  workspace: Workspace,
  run: Claim,
  delegated: Delegated,
): Fact[] {
  if (delegated.asks.length === 0) return [];
  const sender = {
    id: issue.id,
    run,
    anchor: anchorOfIssue(issue, workspace),
    pending: issue.delegation.pending,
    parents: [],
  };
  return [sendBriefs(sender, delegated, workspace.config)];
}

/** Follows a run that ended by delegating: the issue waits, with no lease, or goes on at once with the refusals. */
export function delegate(
  issue: Issue,
  workspace: Workspace,
  run: Claim,
  delegated: Delegated,
): Fact[] {
  if (hasDelegatedTooOften(issue, delegated))
    return needHelp(issue, `${run.member} has delegated ${MAX_DELEGATIONS} times and is not done.`);
  const status = issue.status === Status.IN_REVIEW ? Status.IN_REVIEW : Status.TODO;
  return decideInTurn(issue, briefsOfIssue(issue, workspace, run, delegated), (next) =>
    sleeps(next.delegation, run.member)
      ? wait(next, Reason.DELEGATE, { status, on: delegatesOf(next.delegation, run.member) })
      : goOn(next),
  );
}

/** Wakes the member that asked, unless the issue is over or its chat is archived. */
export function wakeIssue(issue: Issue, report: DelegateReport, archived: boolean): Fact[] {
  const asker = issue.delegation.pending.find(({ id }) => report.briefs.includes(id))?.from;
  if (asker === undefined) return [];
  return decideInTurn(issue, takeReport(issue.delegation, report), (next) => {
    if (asker === sleeperOf(next)) {
      return archived
        ? needHelp(
            next,
            `${report.from} has reported, but the chat is archived, so nothing was started.`,
          )
        : goOn(next);
    }
    const wasAnswering =
      next.status !== Status.IN_REVIEW && asker !== next.assignee && !isFinished(next);
    return wasAnswering && !archived && !next.summons
      ? [{ case: 'memberSummoned', value: { member: asker, by: CADRE, takesOver: false } }]
      : [];
  });
}

/** The member for whose delegates the issue waits. Others may have delegated while answering a mention. */
function sleeperOf(issue: Issue): string | undefined {
  if (!waitsFor(issue, Reason.DELEGATE)) return undefined;
  return issue.status === Status.IN_REVIEW ? issue.runs.at(-1)?.member : issue.assignee;
}

function goOn(issue: Issue): Fact[] {
  return issue.status === Status.IN_REVIEW ? continueReview(issue) : enqueue(issue);
}

function needHelp(issue: Issue, why: string): Fact[] {
  return issue.status === Status.IN_REVIEW
    ? park(issue, why)
    : block(issue, Reason.NEEDS_HELP, why);
}
