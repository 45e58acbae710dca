import {
  PullRequestState,
  Reason,
  type Fact,
  type Plain,
  type PullRequest,
} from '@cadre/contracts';
import { isFinished, waitsFor } from '../issue/issue.js';

export interface TrackedPullRequest extends Plain<PullRequest> {
  /** The ids of the feedback that has gone to the executor. */
  readonly handled: readonly string[];
  /** Its change must not be merged any more, so the integrator is to close it. */
  readonly withdrawn: boolean;
}

export function evolvePullRequest(
  before: TrackedPullRequest | undefined,
  { case: type, value }: Fact,
): TrackedPullRequest | undefined {
  if (type === 'pullRequestOpened') {
    const { url, number, head, approvedHead } = value;
    return {
      ...{ url, number, head, approvedHead, state: PullRequestState.OPEN, mergedBy: '' },
      ...{ altered: head !== approvedHead, problem: '', withdrawn: false },
      handled: before?.handled ?? [],
    };
  }
  if (!before) return undefined;
  switch (type) {
    case 'pullRequestObserved':
      return {
        ...before,
        head: value.head,
        altered: value.head !== before.approvedHead,
        problem: value.problem,
        handled: [...before.handled, ...value.feedback],
      };
    case 'pullRequestEnded': {
      const { state, head, altered, mergedBy } = value;
      return { ...before, state, head, altered, mergedBy, problem: '', withdrawn: false };
    }
    case 'issueMoved':
      return before.state === PullRequestState.OPEN &&
        (isFinished(value) || waitsFor(value, Reason.REJECTED))
        ? { ...before, withdrawn: true }
        : before;
    default:
      return before;
  }
}
