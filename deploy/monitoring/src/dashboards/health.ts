import { dashboard } from '../dashboard.js';
import { figure, graph, RANGE, WINDOW } from '../panels.js';
import {
  faultShare,
  increase,
  max,
  of,
  quantile,
  rate,
  READ_MODEL_LAG,
  sum,
  WAITS_FOR_CADRE,
} from '../promql.js';

const oldest = of('cadre_issue_oldest_seconds', WAITS_FOR_CADRE);
const parked = max(of('cadre_commits_parked'), 'service');
const calls = rate('cadre_api_call_seconds_bucket', WINDOW);

export const health = dashboard({
  name: 'Health',
  description: 'Whether the services keep up, and what has gone wrong.',
  range: '3h',
  window: '5m',
  lines: [
    [
      figure({
        title: 'Services ready',
        description: 'Those with a replica that is ready. There are ten, with the Forge.',
        unit: 'short',
        query: sum(max(of('cadre_ready'), 'service')),
      }),
      figure({
        title: 'Parked commits',
        description: 'Set aside because their handler kept failing.',
        unit: 'short',
        query: sum(parked),
        alarmAt: 1,
      }),
      figure({
        title: 'Oldest waiting work',
        description: 'The longest wait for a run, a review, the gate or a landing, people aside.',
        unit: 's',
        query: max(oldest),
        alarmAt: 7_200,
      }),
      figure({
        title: 'Read-model lag',
        description: 'Commits that lists and the board do not show yet.',
        unit: 'short',
        query: max(READ_MODEL_LAG),
        alarmAt: 5_000,
      }),
      figure({
        title: 'API faults',
        description:
          "The share of calls in the window that failed through no fault of the caller's.",
        unit: 'percentunit',
        query: faultShare(WINDOW),
        alarmAt: 0.05,
      }),
      figure({
        title: 'Failed deliveries',
        description: 'Notices that were given up in the time range. See `cadre notify failed`.',
        unit: 'short',
        query: `round(${sum(increase('cadre_deliveries_total', RANGE, 'outcome="given_up"'))})`,
        alarmAt: 1,
      }),
    ],
    [
      graph({
        title: 'Lag',
        description: 'Commits that each service has yet to finish with.',
        unit: 'short',
        queries: {
          '{{service}}': max(of('cadre_consumer_lag'), 'service'),
          'read model': max(READ_MODEL_LAG),
        },
      }),
      graph({
        title: 'Oldest waiting work',
        description: 'For how long the oldest issue has waited for Cadre, by reason.',
        unit: 's',
        queries: { '{{reason}}': max(oldest, 'reason') },
      }),
      graph({
        title: 'Parked commits',
        description: "Their handler keeps failing. The service's log says why.",
        unit: 'short',
        queries: { '{{service}}': parked },
      }),
    ],
    [
      graph(
        {
          title: 'API calls by answer',
          description: 'Streams are not counted.',
          unit: 'reqps',
          queries: { '{{code}}': sum(rate('cadre_api_call_seconds_count', WINDOW), 'code') },
        },
        { stacked: true },
      ),
      graph({
        title: 'API latency',
        description: 'Of all calls but streams.',
        unit: 's',
        queries: { median: quantile(0.5, calls), '99th percentile': quantile(0.99, calls) },
      }),
      graph({
        title: 'Deliveries per $window',
        description:
          'Attempts to deliver a notice, by type of sink. One that failed is made again.',
        unit: 'short',
        queries: {
          '{{type}}: {{outcome}}': sum(increase('cadre_deliveries_total', WINDOW), 'type, outcome'),
        },
      }),
    ],
    [
      graph({
        title: 'Commits written',
        description: 'To the log, by all services.',
        unit: 'ops',
        queries: { commits: max(`deriv(${of('cadre_log_position')}[${WINDOW}])`) },
      }),
      graph({
        title: 'Time to handle a commit',
        description: 'The 99th percentile.',
        unit: 's',
        queries: {
          '{{service}}': quantile(
            0.99,
            rate('cadre_commit_handling_seconds_bucket', WINDOW),
            'service',
          ),
        },
      }),
      graph(
        {
          title: 'Live runs',
          description: 'Each replica takes at most `runs.max_parallel`.',
          unit: 'short',
          queries: { '{{kind}}': sum(of('cadre_runs_live'), 'kind') },
        },
        { stacked: true },
      ),
    ],
    [
      graph({
        title: 'Ready replicas',
        description: 'Those that answer `/readyz`.',
        unit: 'short',
        queries: { '{{service}}': sum(of('cadre_ready'), 'service') },
      }),
      graph({
        title: 'CPU',
        description: "The cores that a service's busiest replica uses, without its runs.",
        unit: 'short',
        queries: { '{{service}}': max(rate('process_cpu_seconds_total', WINDOW), 'service') },
      }),
      graph({
        title: 'Memory',
        description: "The resident memory of a service's largest replica, without its runs.",
        unit: 'bytes',
        queries: { '{{service}}': max(of('process_resident_memory_bytes'), 'service') },
      }),
    ],
  ],
});
