import { Reason, RunOutcome, Status, type Fact, type FactOf } from '@cadre/contracts';
import { CADRE } from '../actors.js';
import { endRun } from '../runs/run-history.js';
import { clip } from '../text.js';
import { waitsFor, type Issue } from './issue.js';

const DETAIL_CHARACTERS = 8_000;

export const SETTLED: Fact = { case: 'summonsSettled', value: {} };

/** The status that goes with each reason, and whether only a person can then move the issue. */
const WAITS = {
  [Reason.BACKLOG]: [Status.BACKLOG, true],
  [Reason.DEPENDENCY]: [Status.TODO, false],
  [Reason.LEASE]: [Status.TODO, false],
  [Reason.CAPACITY]: [Status.TODO, false],
  [Reason.QUESTION]: [Status.TODO, true],
  [Reason.NO_OWNER]: [Status.TODO, true],
  [Reason.DELEGATE]: [Status.TODO, false],
  [Reason.REVIEW]: [Status.IN_REVIEW, false],
  [Reason.HUMAN_REVIEW]: [Status.IN_REVIEW, true],
  [Reason.APPROVAL]: [Status.IN_REVIEW, false],
  [Reason.LANDING]: [Status.IN_REVIEW, false],
  [Reason.PULL_REQUEST]: [Status.IN_REVIEW, true],
  [Reason.REJECTED]: [Status.BLOCKED, true],
  [Reason.BLOCKER_FAILED]: [Status.BLOCKED, true],
  [Reason.NEEDS_HELP]: [Status.BLOCKED, true],
  [Reason.BUDGET]: [Status.BLOCKED, true],
  [Reason.SOURCE_BROKEN]: [Status.BLOCKED, true],
  [Reason.LANDING_REFUSED]: [Status.BLOCKED, true],
} as const;

export interface Wait {
  readonly on?: readonly string[];
  readonly detail?: string;
  readonly status?: Status;
  readonly needsPerson?: boolean;
}

/** Makes the issue wait, unless it already waits for just that. */
export function wait(
  issue: Issue,
  reason: keyof typeof WAITS,
  details: Wait = {},
): FactOf<'issueMoved'>[] {
  const { on = [], status = WAITS[reason][0], needsPerson = WAITS[reason][1] } = details;
  const detail = clip(details.detail ?? '', DETAIL_CHARACTERS);
  const now = issue.waiting;
  const same =
    issue.status === status &&
    now?.reason === reason &&
    now.needsPerson === needsPerson &&
    now.detail === detail &&
    now.on.join() === on.join();
  const note = status === Status.BLOCKED ? detail : '';
  return same
    ? []
    : [
        {
          case: 'issueMoved',
          value: { status, waiting: { reason, on: [...on], detail, needsPerson }, note },
        },
      ];
}

export function move(status: Status.IN_PROGRESS | Status.DONE | Status.CANCELLED, note = ''): Fact {
  return { case: 'issueMoved', value: { status, note: clip(note, DETAIL_CHARACTERS) } };
}

/** A comment that starts nothing, whoever it mentions. */
export function remark(text: string, author = CADRE): Fact {
  return { case: 'commentAdded', value: { author, text, mentionedUsers: [] } };
}

/** Ends an answer that is under way or owed, which would otherwise be taken for the next stage's run. */
export function dropAnswers(issue: Issue, why: string): Fact[] {
  return [...endRun(issue, RunOutcome.CANCELLED, why), ...(issue.summons ? [SETTLED] : [])];
}

/** Stops the issue for a person, with a comment that says why. */
export function block(
  issue: Issue,
  reason: Reason.NEEDS_HELP | Reason.BUDGET | Reason.SOURCE_BROKEN | Reason.LANDING_REFUSED,
  detail: string,
): Fact[] {
  return [remark(clip(detail, DETAIL_CHARACTERS)), ...wait(issue, reason, { detail })];
}

/** Lines the issue up for its next execution. */
export function enqueue(issue: Issue): Fact[] {
  if (issue.blockers.length > 0) return wait(issue, Reason.DEPENDENCY, { on: issue.blockers });
  if (issue.assignee === '')
    return waitsFor(issue, Reason.NO_OWNER)
      ? []
      : wait(issue, Reason.NO_OWNER, { needsPerson: false });
  return wait(issue, issue.lease.stage === 'held' ? Reason.CAPACITY : Reason.LEASE);
}
