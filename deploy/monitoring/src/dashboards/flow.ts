import { dashboard } from '../dashboard.js';
import { bars, figure, graph, RANGE, WINDOW } from '../panels.js';
import { growth, issuesNow, max, of, quantile, ratio, sum } from '../promql.js';

const OPEN = 'status!~"done|cancelled"';
const AT_THE_GATE = 'reason="approval",needs_person="true"';

const done = growth('cadre_issues_ended_total', RANGE, 'status="done"');
const leads = (window: string): string => growth('cadre_issue_lead_seconds_bucket', window);
const approvals = growth('cadre_issue_stay_seconds_bucket', WINDOW, AT_THE_GATE);
const meanStay = (matchers: string, by = ''): string =>
  ratio(
    growth('cadre_issue_stay_seconds_sum', RANGE, matchers),
    growth('cadre_issue_stay_seconds_count', RANGE, matchers),
    by,
  );

export const flow = dashboard({
  name: 'Flow',
  description: 'How much work gets done, how long it takes, and where it waits.',
  range: '24h',
  window: '1h',
  lines: [
    [
      figure({
        title: 'Done',
        description: 'Issues that were done in the time range.',
        unit: 'short',
        query: sum(done),
      }),
      figure({
        title: 'Unfinished',
        description: 'Issues that are neither done nor cancelled.',
        unit: 'short',
        query: sum(issuesNow(OPEN)),
      }),
      figure({
        title: 'Waiting for a person',
        description: 'Issues that only a person can move, the backlog aside.',
        unit: 'short',
        query: sum(issuesNow('needs_person="true",status!="backlog"')),
      }),
      figure({
        title: 'Lead time',
        description: 'The median time from filing to done, in the time range.',
        unit: 's',
        query: quantile(0.5, leads(RANGE)),
      }),
      figure({
        title: 'Approval wait',
        description: 'The mean time that a change waited for people at the gate.',
        unit: 's',
        query: meanStay(AT_THE_GATE),
      }),
      figure({
        title: 'Rework per issue',
        description: 'Returns, retries and reverts for each issue that was done.',
        unit: 'short',
        query: ratio(growth('cadre_rework_total', RANGE), done),
      }),
    ],
    [
      graph({
        title: 'Throughput per $window',
        description: 'While more is filed than ends, work piles up.',
        unit: 'short',
        queries: {
          filed: growth('cadre_issues_filed_total', WINDOW),
          '{{status}}': growth('cadre_issues_ended_total', WINDOW),
        },
      }),
      graph(
        {
          title: 'Unfinished issues by status',
          description: 'Of all workspaces. An epic counts as its issues.',
          unit: 'short',
          queries: { '{{status}}': sum(issuesNow(OPEN), 'status') },
        },
        { stacked: true },
      ),
      graph(
        {
          title: 'Waiting issues by reason',
          description: 'What the issues that are not running wait for.',
          unit: 'short',
          queries: { '{{reason}}': sum(issuesNow('reason!="none"'), 'reason') },
        },
        { stacked: true },
      ),
    ],
    [
      bars({
        title: 'Time in each state',
        description: 'The mean of the stays that ended in the time range.',
        unit: 's',
        queries: {
          '{{status}}': meanStay('reason="none"', 'status'),
          '{{status}}: {{reason}}': meanStay('reason!="none"', 'status, reason'),
        },
      }),
      graph({
        title: 'Longest wait for a person',
        description: 'For how long the oldest issue has waited, by reason. See `cadre inbox`.',
        unit: 's',
        queries: {
          '{{reason}}': max(
            of('cadre_issue_oldest_seconds', 'needs_person="true",status!="backlog"'),
            'reason',
          ),
        },
      }),
    ],
    [
      graph({
        title: 'Lead time',
        description: 'From filing to done, for the issues that were done in the window.',
        unit: 's',
        queries: {
          median: quantile(0.5, leads(WINDOW)),
          '90th percentile': quantile(0.9, leads(WINDOW)),
        },
      }),
      graph({
        title: 'Approval wait',
        description: 'At the gate, for the waits for people that ended in the window.',
        unit: 's',
        queries: { median: quantile(0.5, approvals), '90th percentile': quantile(0.9, approvals) },
      }),
      graph(
        {
          title: 'Rework per $window',
          description:
            'Sent back by a member, by a person or from the landing queue; retried; or reverted.',
          unit: 'short',
          queries: { '{{cause}}': growth('cadre_rework_total', WINDOW) },
        },
        { stacked: true },
      ),
    ],
  ],
});
