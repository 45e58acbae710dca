import { Reason, Status, type Fact, type Priority } from '@cadre/contracts';
import { waitsFor, type Issue } from './issue.js';
import { wait } from './moves.js';
import { wrongState } from './steering.js';

/** Puts an issue that has yet to run back in the backlog. */
export function hold(issue: Issue): Fact[] {
  const queued = waitsFor(
    issue,
    Reason.BACKLOG,
    Reason.DEPENDENCY,
    Reason.LEASE,
    Reason.CAPACITY,
    Reason.NO_OWNER,
  );
  if (!queued) throw wrongState(issue, 'only an issue that waits to run can be held');
  return wait(issue, Reason.BACKLOG);
}

export function prioritise(issue: Issue, priority: Priority): Fact[] {
  if (issue.draft.priority === priority) return [];
  const changed: Fact = { case: 'issuePrioritised', value: { priority } };
  // Asking for the lease afresh is what moves it in the repository's queue.
  return waitsFor(issue, Reason.LEASE)
    ? [
        changed,
        { case: 'issueMoved', value: { status: Status.TODO, waiting: issue.waiting, note: '' } },
      ]
    : [changed];
}
