import { type Issue, Reason, Status } from '@cadre/contracts';
import { bareName, isPlanId, listed } from '@cadre/domain';
import { count } from '../ui/format.js';

/** Who has an issue, or why it waits, in a few words. */
export function standingText(issue: Issue): string {
  const { id, status, waiting, actor, commit, children } = issue;
  if (status === Status.DONE) return commit ? `Landed as ${commit.slice(0, 7)}` : 'Done';
  if (status === Status.CANCELLED) return 'Cancelled';
  if (isPlanId(id) && waiting?.reason !== Reason.PLAN_APPROVAL)
    return waiting?.needsPerson
      ? 'One of its issues needs a person'
      : `Under way, in ${count(children.length, 'issue')}`;
  if (!waiting) return actor ? `${actor} is working` : 'Running';

  const on = listed(waiting.on.map(bareName), 3);
  switch (waiting.reason) {
    case Reason.BACKLOG:
      return 'Waits to be started';
    case Reason.PLAN_APPROVAL:
      return 'The plan waits for approval';
    case Reason.DEPENDENCY:
      return `Waits for ${on}`;
    case Reason.LEASE:
      return on ? `Waits for ${on} to free its files` : 'Waits for its files';
    case Reason.CAPACITY:
      return `Queued for ${actor || 'a worker'}`;
    case Reason.PAUSED:
      return 'The team is paused';
    case Reason.RATE_LIMITED:
      return `${on} is rate limited`;
    case Reason.DELEGATE:
      return `Waits for a report from ${on}`;
    case Reason.QUESTION:
      return 'Has a question';
    case Reason.NO_OWNER:
      return 'Nobody owns its source';
    case Reason.REVIEW:
      return `With ${actor || on} for review`;
    case Reason.HUMAN_REVIEW:
      return 'Needs a person’s review';
    case Reason.APPROVAL:
      return on ? `Needs approval: ${on}` : 'At the approver gate';
    case Reason.LANDING:
      return 'Landing';
    case Reason.PULL_REQUEST:
      return 'Its pull request is open';
    case Reason.REJECTED:
      return on ? `Rejected by ${on}` : 'Rejected';
    case Reason.BLOCKER_FAILED:
      return `${on} did not finish`;
    case Reason.NEEDS_HELP:
      return 'Needs help';
    case Reason.BUDGET:
      return 'Over budget';
    case Reason.SOURCE_BROKEN:
      return 'Its source is broken';
    case Reason.LANDING_REFUSED:
      return 'Landing was refused';
    case Reason.UNSPECIFIED:
      return 'Waits';
  }
}
