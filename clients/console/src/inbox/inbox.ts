import { type ChatMessage, type Issue, IssueService, Reason, Status } from '@cadre/contracts';
import { waitsFor } from '@cadre/domain';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { use } from 'react';
import { call, keyOf, WorkspaceName } from '../api/calls.js';

/** A backlog or a pause can hold thousands of issues, which would bury every decision. */
const LEFT_OUT = [Reason.UNSPECIFIED, Reason.BACKLOG, Reason.PAUSED];
const REASONS = Object.values(Reason).filter(
  (reason) => typeof reason === 'number' && !LEFT_OUT.includes(reason),
);

export function useInbox(): UseQueryResult<{ issues: Issue[]; mentions: ChatMessage[] }> {
  const request = { workspace: use(WorkspaceName), reasons: REASONS };
  return useQuery({
    queryKey: keyOf('commits', 'GetInbox', request),
    queryFn: async ({ signal }) => {
      let page = await call(IssueService.method.getInbox, request, signal);
      const { issues, mentions } = page;
      while (page.nextPageToken) {
        const pageToken = page.nextPageToken;
        page = await call(IssueService.method.getInbox, { ...request, pageToken }, signal);
        issues.push(...page.issues);
      }
      return { issues, mentions };
    },
    // A hidden tab follows no events, and its title still shows what waits.
    refetchInterval: 60_000,
    refetchIntervalInBackground: true,
  });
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
  { title: 'Other', verb: 'Look', holds: () => true },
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
