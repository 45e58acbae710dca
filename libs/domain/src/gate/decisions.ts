import { AccessRole, Reason, RunOutcome, Status, Verdict, type Fact } from '@cadre/contracts';
import type { Caller } from '../access/token.js';
import { asMember, asUser, bareName } from '../actors.js';
import { canonicalApprover } from '../config/index.js';
import { followSummons } from '../issue/comments.js';
import { decideInTurn } from '../issue/evolve.js';
import { hasNoExecutor, waitsFor, type Issue } from '../issue/issue.js';
import { wait } from '../issue/moves.js';
import { cancel, wrongState } from '../issue/steering.js';
import { byteLength, enforceLimit } from '../limits.js';
import { Refusal } from '../refusal.js';
import { continueReview, reviewGiven, sendBack } from '../review/review.js';
import { endRun } from '../runs/run-history.js';
import { listed } from '../text.js';
import type { Workspace } from '../workspace/workspace.js';
import {
  cannotDecide,
  hasApproved,
  isBarred,
  requiredApprovers,
  speaksFor,
  type Decider,
} from './approvers.js';
import { blockIfRejected, operateGate, rejectionsOf } from './gate.js';

export interface UserDecision {
  readonly verdict: Verdict.APPROVE | Verdict.REJECT;
  /** The digest of the change that the user saw. */
  readonly digest: string;
  readonly reason: string;
}

/** A user approves or rejects: a parked review, the gate, or both at once. */
export function decide(
  issue: Issue,
  workspace: Workspace,
  caller: Caller,
  { verdict, digest, reason }: UserDecision,
): Fact[] {
  enforceLimit('comment', byteLength(reason));
  if (verdict === Verdict.REJECT && reason.trim() === '')
    throw new Refusal('invalid', 'a rejection needs a reason');
  if (!issue.change || !(issue.status === Status.IN_REVIEW || waitsFor(issue, Reason.REJECTED)))
    throw wrongState(issue, 'it has no change that awaits a decision');
  if (digest !== issue.change.digest) {
    throw new Refusal(
      'stale_digest',
      `that is not the digest of the current change of ${issue.id}: look at it again with \`cadre approve ${issue.id}\``,
    );
  }
  if (issue.intents.length > 0) throw wrongState(issue, 'its commit is being pushed');
  if (issue.action && waitsFor(issue, Reason.QUESTION))
    throw wrongState(issue, 'the action was started already; say in a comment what it did');
  if (verdict === Verdict.APPROVE && isBarred(caller.user, issue, workspace)) {
    throw new Refusal(
      'forbidden',
      `${caller.user} asked for this work, and requester_may_approve is off`,
    );
  }

  const parked = waitsFor(issue, Reason.HUMAN_REVIEW);
  const recorded = gateDecision(issue, workspace, caller, { verdict, digest, reason });
  if (recorded.length === 0 && !parked) {
    throw new Refusal(
      'forbidden',
      `${caller.user} is not an approver of ${issue.id}; it needs ${listed(requiredApprovers(issue, workspace)) || 'none'}`,
    );
  }
  if (!parked) return decideInTurn(issue, recorded, (next) => afterGateChange(next, workspace));

  const by = asUser(caller.user);
  const settled = [
    ...issue.review.chain.map((member) =>
      reviewGiven(asMember(member), Verdict.SKIPPED, `Settled by ${caller.user}.`),
    ),
    reviewGiven(by, verdict, reason),
  ];
  return decideInTurn(issue, [...settled, ...recorded], (next) => {
    if (verdict === Verdict.APPROVE)
      return decideInTurn(next, continueReview, (reviewed) => operateGate(reviewed, workspace));
    return hasNoExecutor(next)
      ? cancel(next, by, reason)
      : sendBack(next, { by, feedback: reason, freshRounds: true });
  });
}

/** The caller's decision at the gate. None if they speak for no required approver. */
export function gateDecision(
  issue: Issue,
  workspace: Workspace,
  caller: Caller,
  decision: UserDecision,
): Fact[] {
  const required = requiredApprovers(issue, workspace);
  const inPlaceOf =
    caller.role === AccessRole.ADMIN
      ? required.filter((approver) => cannotDecide(approver, issue, workspace))
      : [];
  const decider: Decider = { by: asUser(caller.user), groups: [...caller.groups], inPlaceOf };
  return required.some((approver) => speaksFor(decider, approver))
    ? [{ case: 'decisionMade', value: { decision: { ...decider, ...decision } } }]
    : [];
}

/** A member's verdict at the gate. The approval service then looks at the gate again. */
export function memberDecision(
  issue: Issue,
  member: string,
  given: Verdict,
  reason: string,
): Fact[] {
  const verdict = given === Verdict.APPROVE ? Verdict.APPROVE : Verdict.REJECT;
  const decision = {
    by: asMember(member),
    groups: [],
    inPlaceOf: [],
    verdict,
    reason,
    digest: issue.change?.digest ?? '',
  };
  return [{ case: 'decisionMade', value: { decision } }, ...wait(issue, Reason.APPROVAL)];
}

export function removeApprover(issue: Issue, workspace: Workspace, text: string): Fact[] {
  const approver = canonicalApprover(text);
  const required = requiredApprovers(issue, workspace);
  if (!required.includes(approver))
    throw wrongState(
      issue,
      `${approver} is not among its approvers (${listed(required) || 'none'})`,
    );
  if (
    issue.status === Status.DONE ||
    (waitsFor(issue, Reason.LANDING, Reason.PULL_REQUEST) &&
      hasApproved(approver, issue.gate.decisions))
  )
    throw wrongState(issue, 'its gate has passed');
  const deciding = waitsFor(issue, Reason.APPROVAL) && issue.live?.member === bareName(approver);
  return decideInTurn(
    issue,
    [{ case: 'approverRemoved', value: { approver } }],
    deciding ? endRun(issue, RunOutcome.CANCELLED, 'It is no longer an approver.') : [],
    (next) =>
      next.status === Status.IN_REVIEW || waitsFor(next, Reason.REJECTED)
        ? afterGateChange(next, workspace)
        : [],
  );
}

/** A rejection blocks at once. When the last one is lifted, review carries on where it was. */
function afterGateChange(issue: Issue, workspace: Workspace): Fact[] {
  if (rejectionsOf(issue, workspace).length > 0) return blockIfRejected(issue, workspace);
  const lifted = waitsFor(issue, Reason.REJECTED);
  return decideInTurn(
    issue,
    lifted ? endRun(issue, RunOutcome.CANCELLED, 'The rejection was lifted.') : [],
    (next) => (lifted ? continueReview(next) : []),
    (next) => followSummons(next, workspace),
    (next) => operateGate(next, workspace),
  );
}
