import { type GetInboxResponse, type Issue, IssueService, Reason, Status } from '@cadre/contracts';
import { waitsFor } from '@cadre/domain';
import type { UseQueryResult } from '@tanstack/react-query';
import { useCall } from '../api/calls.js';

/** It is polled too, so that a hidden tab's title shows what waits. */
export function useInbox(): UseQueryResult<GetInboxResponse> {
  const polling = { refetchInterval: 60_000, refetchIntervalInBackground: true };
  return useCall(IssueService.method.getInbox, {}, polling);
}

interface Group {
  title: string;
  /** What the user is to do. */
  verb: string;
  holds: (issue: Issue) => boolean;
}

const waitingFor = (reason: Reason) => (issue: Issue) => waitsFor(issue, reason);

/** What holds up the most work comes first. An issue is in the first group that holds it. */
const GROUPS: Group[] = [
  { title: 'Approvals', verb: 'Approve', holds: waitingFor(Reason.APPROVAL) },
  { title: 'Reviews', verb: 'Review', holds: waitingFor(Reason.HUMAN_REVIEW) },
  { title: 'Plans', verb: 'Accept plan', holds: waitingFor(Reason.PLAN_APPROVAL) },
  { title: 'Questions', verb: 'Answer', holds: waitingFor(Reason.QUESTION) },
  { title: 'Blocked', verb: 'Unblock', holds: ({ status }) => status === Status.BLOCKED },
  { title: 'Pull requests', verb: 'Merge', holds: waitingFor(Reason.PULL_REQUEST) },
  { title: 'No owner', verb: 'Hire', holds: waitingFor(Reason.NO_OWNER) },
  { title: 'Backlog', verb: 'Start', holds: waitingFor(Reason.BACKLOG) },
  { title: 'Paused', verb: 'Resume', holds: () => true },
];

export interface InboxItem {
  issue: Issue;
  verb: string;
  /** Set on the first of each group. */
  heading: string | undefined;
}

export function inboxItems(issues: readonly Issue[]): InboxItem[] {
  const groupOf = issues.map((issue) => GROUPS.find(({ holds }) => holds(issue)));
  return GROUPS.flatMap((group) =>
    issues
      .filter((_, index) => groupOf[index] === group)
      .map((issue, index) => ({
        issue,
        verb: group.verb,
        heading: index === 0 ? group.title : undefined,
      })),
  );
}
