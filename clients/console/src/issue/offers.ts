import { type Issue, Reason, Status, Verdict } from '@cadre/contracts';
import {
  A_FIX,
  asUser,
  isBarred,
  isFinished,
  isInInboxOf,
  isPlanId,
  type MethodName,
  waitsFor,
} from '@cadre/domain';
import type { Viewer } from '../shell/viewer.js';

const METHODS = {
  approve: 'approveIssue',
  reject: 'rejectIssue',
  answer: 'commentOnIssue',
  retry: 'retryIssue',
  start: 'startIssue',
  unblock: 'dropBlocker',
  resume: 'setPaused',
  cancel: 'cancelIssue',
  undo: 'undoIssue',
} satisfies Record<string, MethodName>;

export type Offer = keyof typeof METHODS;

/** What this viewer can do about an issue now, the likeliest first. */
export function offersFor(issue: Issue, viewer: Viewer): Offer[] {
  const { id, status, waiting, decisions, commit, action, reverts } = issue;
  const isEpic = isPlanId(id);
  const decides =
    waitsFor(issue, Reason.APPROVAL, Reason.HUMAN_REVIEW) && isInInboxOf(viewer, issue);
  const hasRejected = decisions.some(
    ({ by, verdict }) => by === asUser(viewer.user) && verdict === Verdict.REJECT,
  );
  const isRejected = waitsFor(issue, Reason.REJECTED);

  const fits: Record<Offer, boolean> = {
    // With no executor a retry yields the same change, and so meets the same rejection.
    retry:
      status === Status.BLOCKED
        ? !waitsFor(issue, Reason.BLOCKER_FAILED) && !(isRejected && (action || reverts))
        : status === Status.CANCELLED && !isEpic,
    approve:
      !isEpic &&
      !isBarred(viewer.user, issue, viewer) &&
      (decides ? waiting?.on[0] !== A_FIX : isRejected && hasRejected),
    reject: !isEpic && decides,
    answer: !isEpic && waitsFor(issue, Reason.QUESTION),
    start: waitsFor(issue, Reason.BACKLOG),
    resume: waitsFor(issue, Reason.PAUSED, Reason.RATE_LIMITED),
    unblock: !isEpic && waitsFor(issue, Reason.DEPENDENCY, Reason.BLOCKER_FAILED),
    undo: status === Status.DONE && commit !== '',
    cancel: !isFinished(issue) && !waitsFor(issue, Reason.PLAN_APPROVAL),
  };
  return (Object.keys(fits) as Offer[]).filter(
    (offer) => fits[offer] && viewer.may(METHODS[offer]),
  );
}
