import {
  Delivery,
  PullRequestState,
  Reason,
  RunOutcome,
  Status,
  type Fact,
} from '@cadre/contracts';
import { CADRE } from '../actors.js';
import { decideInTurn } from '../issue/evolve.js';
import { isFinished, waitsFor, type Issue } from '../issue/issue.js';
import { move, remark, wait } from '../issue/moves.js';
import { awaitsLanding } from '../landing/landing.js';
import { returnForFix } from '../review/review.js';
import { endRun } from '../runs/run-history.js';
import { clip } from '../text.js';
import { sourceNamed, type Workspace } from '../workspace/workspace.js';
import type { TrackedPullRequest } from './evolve-pull-request.js';
import { newFeedback, type Feedback } from './feedback.js';

/** A pull request as its host shows it. */
export interface HostedPullRequest {
  readonly url: string;
  readonly number: number;
  readonly state: PullRequestState;
  readonly head: string;
  /** The branch that it asks to be merged into. */
  readonly base: string;
  /** The host has found that it cannot be merged as it is. */
  readonly conflicts: boolean;
  readonly mergedCommit: string;
  readonly mergedBy: string;
}

/** By this name its pull request is found again, whatever the log has missed. An id alone can recur in a new deployment. */
export function branchOf({ workspace, id, filedAt }: Issue): string {
  return `cadre/${workspace}/${id}-${filedAt.toString(36).slice(-4)}`;
}

export function awaitsProposal(issue: Issue, workspace: Workspace): boolean {
  const source = sourceNamed(workspace, issue.draft.source);
  return awaitsLanding(issue) && !issue.action && source?.delivery === Delivery.PULL_REQUEST;
}

export function openPullRequest({ pullRequest }: Issue): TrackedPullRequest | undefined {
  return pullRequest?.state === PullRequestState.OPEN ? pullRequest : undefined;
}

function opened({ url, number }: HostedPullRequest, head: string, approvedHead: string): Fact {
  return { case: 'pullRequestOpened', value: { url, number, head, approvedHead } };
}

/** The approved change is on the pull request's branch, and only the host's people can take it further. */
export function proposed(
  issue: Issue,
  seen: HostedPullRequest,
  { head, approved }: { head: string; approved: string },
): Fact[] {
  if (!awaitsLanding(issue) || !issue.intents.includes(approved)) return [];
  return [
    opened(seen, head, approved),
    ...wait(issue, Reason.PULL_REQUEST, {
      on: [`#${seen.number}`],
      detail: `Merge or close ${seen.url}`,
    }),
  ];
}

/** Takes up a pull request that the log does not know in this state: one opened just before a crash, or reopened. */
export function adoptPullRequest(issue: Issue, seen: HostedPullRequest): Fact[] {
  const { pullRequest: known, intents } = issue;
  const isKnown =
    known?.number === seen.number &&
    (known.state === PullRequestState.OPEN || known.state === seen.state);
  if (isKnown || !awaitsLanding(issue)) return [];
  const approved = intents.includes(seen.head)
    ? seen.head
    : (known?.approvedHead ?? intents.at(-1));
  return [opened(seen, seen.head, approved ?? '')];
}

/** `arrived` says whether the target branch holds the merged commit. */
export function endPullRequest(issue: Issue, seen: HostedPullRequest, arrived: boolean): Fact[] {
  const known = openPullRequest(issue);
  if (known?.number !== seen.number) return [];
  const { url, state, head, mergedCommit, mergedBy } = seen;
  const altered = ![known.approvedHead, ...issue.intents].includes(head);
  const ended: Fact = {
    case: 'pullRequestEnded',
    value: { state, head, altered, mergedCommit, mergedBy },
  };
  const finish = (status: Status.DONE | Status.CANCELLED, note: string): Fact[] => [
    ...endRun(issue, RunOutcome.CANCELLED, note),
    move(status, note),
  ];

  if (state === PullRequestState.CLOSED || (!arrived && known.withdrawn)) {
    const note = `Its pull request was closed: ${url}`;
    return known.withdrawn ? [ended] : [ended, ...finish(Status.CANCELLED, note)];
  }
  if (!arrived)
    return noteProblem(issue, `It was merged into ${seen.base}, but the target branch lacks it.`);
  if (issue.status === Status.DONE) return [ended];
  // A merge is a fact, so it counts even where the issue was cancelled or had gone back for a fix.
  const note = [
    `${url} was merged by ${mergedBy || 'an unknown account'}.`,
    altered &&
      `It was altered outside Cadre: the merged head ${head.slice(0, 10)} is not the approved one.`,
    waitsFor(issue, Reason.PULL_REQUEST) || issue.intents.includes(head)
      ? issue.change?.summary
      : 'Work on the issue since its last update is not part of it.',
  ];
  return [
    ended,
    { case: 'issueLanded', value: { commit: mergedCommit } },
    ...finish(Status.DONE, note.filter(Boolean).join(' ')),
  ];
}

/** Records a new head, and sends what is new in the feedback to the executor, as one round. */
export function observePullRequest(
  issue: Issue,
  workspace: Workspace,
  seen: HostedPullRequest,
  feedback: Feedback,
  now: number,
): Fact[] {
  const known = openPullRequest(issue);
  if (known?.number !== seen.number || isFinished(issue) || awaitsLanding(issue)) return [];
  const { head } = seen;
  const { ids, text } = waitsFor(issue, Reason.PULL_REQUEST)
    ? newFeedback(known.handled, seen, feedback, now)
    : { ids: [], text: '' };
  if (ids.length === 0 && head === known.head && feedback.problem === known.problem) return [];
  const alteration = `${seen.url} was altered outside Cadre: its head is now ${head.slice(0, 10)}.`;
  return decideInTurn(
    issue,
    [{ case: 'pullRequestObserved', value: { head, feedback: ids, problem: feedback.problem } }],
    head === known.head || head === known.approvedHead ? [] : [remark(alteration)],
    (next) => (ids.length > 0 ? returnForFix(next, workspace, CADRE, text) : []),
  );
}

/** Says why the pull request cannot be followed, once for each cause. */
export function noteProblem(issue: Issue, cause: string): Fact[] {
  const known = openPullRequest(issue);
  const problem = clip(cause, 1_000);
  return known && known.problem !== problem
    ? [{ case: 'pullRequestObserved', value: { head: known.head, feedback: [], problem } }]
    : [];
}
