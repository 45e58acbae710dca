import { nameOf, Reason, RunOutcome, Status, Verdict, type Fact } from '@cadre/contracts';
import { askApprovers } from '../action/action.js';
import { bareName } from '../actors.js';
import { byteLength, enforceLimit } from '../limits.js';
import { Refusal } from '../refusal.js';
import { continueReview } from '../review/review.js';
import { endRun } from '../runs/run-history.js';
import { listed } from '../text.js';
import { decideInTurn } from './evolve.js';
import { hasNoExecutor, isTerminal, waitsFor, type Issue } from './issue.js';
import { dropAnswers, enqueue, move, remark } from './moves.js';
import { waitsOnBlockers } from './routing.js';

export function wrongState(
  issue: Pick<Issue, 'id' | 'status' | 'waiting'>,
  consequence: string,
): Refusal {
  const reason = issue.waiting ? ` (${nameOf(Reason, issue.waiting.reason)})` : '';
  return new Refusal(
    'wrong_state',
    `${issue.id} is ${nameOf(Status, issue.status)}${reason}: ${consequence}`,
  );
}

export function start(issue: Issue): Fact[] {
  if (issue.status !== Status.BACKLOG)
    throw wrongState(issue, 'only an issue in the backlog can be started');
  return enqueue(issue);
}

/** False once its commit is, or may be, on the target branch. */
export function mayCancel(issue: Issue): boolean {
  return issue.status !== Status.DONE && issue.intents.length === 0;
}

export function cancel(issue: Issue, by: string, reason: string): Fact[] {
  enforceLimit('comment', byteLength(reason));
  if (issue.status === Status.CANCELLED) return [];
  if (!mayCancel(issue)) {
    throw wrongState(
      issue,
      `${issue.status === Status.DONE ? 'it cannot be cancelled' : 'its commit is being pushed'}; \`cadre issue undo ${issue.id}\` takes a landed change back`,
    );
  }
  const note = `Cancelled by ${bareName(by)}${reason ? `: ${reason}` : '.'}`;
  return [...endRun(issue, RunOutcome.CANCELLED, note), move(Status.CANCELLED, note)];
}

/** Starts a new life. A change that only failed to land is landed again, with no new run. */
export function retry(issue: Issue, by: string, guidance: string): Fact[] {
  enforceLimit('comment', byteLength(guidance));
  if (!isTerminal(issue) || issue.status === Status.DONE)
    throw wrongState(issue, 'only a blocked or cancelled issue can be retried');
  if (waitsFor(issue, Reason.BLOCKER_FAILED)) {
    throw wrongState(
      issue,
      `retry ${listed(issue.waiting?.on ?? [])} instead, or drop the link with \`cadre issue unblock\``,
    );
  }
  const failedToLand =
    issue.gate.required !== undefined &&
    waitsFor(issue, Reason.LANDING_REFUSED, Reason.SOURCE_BROKEN);
  const rejections = issue.gate.decisions.filter(({ verdict }) => verdict === Verdict.REJECT);
  const told = [
    ...rejections.map((each) => `Rejected by ${bareName(each.by)}: ${each.reason}`),
    ...(guidance ? [`From ${bareName(by)}: ${guidance}`] : []),
  ];
  return decideInTurn(
    issue,
    dropAnswers(issue, 'The issue was retried.'),
    guidance ? [remark(guidance, by)] : [],
    [{ case: 'issueRetried', value: { guidance: told.join('\n') } }],
    issue.action ? askApprovers(issue.change) : [],
    hasNoExecutor(issue) || (failedToLand && !guidance) ? continueReview : enqueue,
  );
}

export function dropBlocker(issue: Issue, blocker: string): Fact[] {
  if (!issue.blockers.includes(blocker))
    throw wrongState(issue, `it does not wait for ${blocker.slice(0, 128)}`);
  return decideInTurn(
    issue,
    [{ case: 'blockerCleared', value: { issue: blocker, dropped: true } }],
    (next) => (waitsOnBlockers(next) ? enqueue(next) : []),
  );
}
