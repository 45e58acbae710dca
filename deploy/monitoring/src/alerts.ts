import { SERVICE_NAMES } from '@cadre/domain';
import {
  DEFAULT_JOB,
  faultShare,
  growth,
  increase,
  max,
  of,
  quantile,
  rate,
  READ_MODEL_LAG,
  sum,
  WAITS_FOR_CADRE,
} from './promql.js';

interface Alert {
  readonly when: string;
  readonly for: string;
  readonly severity: 'critical' | 'warning' | 'info';
  readonly summary: string;
}

const WAITS_FOR_PEOPLE = 'needs_person="true",status!~"backlog|blocked"';

// A team can do without the Forge.
const absences = SERVICE_NAMES.filter((name) => name !== 'forge').map(
  (name) => `absent(${of('cadre_ready', `service="${name}"`)})`,
);

export const ALERTS = {
  CadreServiceDown: {
    when: [`${max(of('cadre_ready'), 'service')} == 0`, ...absences].join('\nor '),
    for: '5m',
    severity: 'critical',
    summary: 'No replica of the {{ $labels.service }} service is ready.',
  },
  CadreReplicaDown: {
    when: `${of('up')} == 0 or ${of('cadre_ready')} == 0`,
    for: '15m',
    severity: 'warning',
    summary: 'The {{ $labels.service }} replica at {{ $labels.instance }} is not ready.',
  },
  CadreConsumerBehind: {
    when: `${max(of('cadre_consumer_lag'), 'service')} > 500`,
    for: '15m',
    severity: 'warning',
    summary: 'The {{ $labels.service }} service is {{ $value }} commits behind the log.',
  },
  CadreReadModelBehind: {
    when: max(
      `${READ_MODEL_LAG} > 5000 or (${READ_MODEL_LAG} > 0 and changes(${of('cadre_read_model_position')}[5m]) == 0)`,
    ),
    for: '10m',
    severity: 'critical',
    summary: 'The read model is {{ $value }} commits behind the log.',
  },
  CadreCommitsParked: {
    when: `${max(of('cadre_commits_parked'), 'service')} > 0`,
    for: '5m',
    severity: 'warning',
    summary: 'The {{ $labels.service }} service has set {{ $value }} commits aside.',
  },
  CadreWorkStuck: {
    when: `${max(of('cadre_issue_oldest_seconds', WAITS_FOR_CADRE), 'reason')} > 2 * 3600`,
    for: '5m',
    severity: 'warning',
    summary: 'An issue has waited {{ $value | humanizeDuration }} for {{ $labels.reason }}.',
  },
  CadrePersonAwaited: {
    when: `${max(of('cadre_issue_oldest_seconds', WAITS_FOR_PEOPLE), 'reason')} > 3 * 86400`,
    for: '5m',
    severity: 'info',
    summary:
      'An issue has waited {{ $value | humanizeDuration }} for a person: {{ $labels.reason }}.',
  },
  CadreRunsInterrupted: {
    when: `${sum(growth('cadre_runs_total', '30m', 'outcome="interrupted"'), 'runtime')} >= 10`,
    for: '15m',
    severity: 'warning',
    summary: '{{ $value }} runs on {{ $labels.runtime }} were interrupted in half an hour.',
  },
  CadreApiFailing: {
    when: `${faultShare('5m')} > 0.05`,
    for: '10m',
    severity: 'critical',
    summary: '{{ $value | humanizePercentage }} of API calls fail.',
  },
  CadreApiSlow: {
    when: `${quantile(0.9, rate('cadre_api_call_seconds_bucket', '5m'))} > 2.5`,
    for: '15m',
    severity: 'warning',
    summary: 'A tenth of API calls take over {{ $value | humanizeDuration }}.',
  },
  CadreDeliveryGivenUp: {
    when: `${sum(increase('cadre_deliveries_total', '1h', 'outcome="given_up"'), 'type')} > 0`,
    for: '1m',
    severity: 'warning',
    summary: 'A notice did not reach a sink of type {{ $labels.type }}.',
  },
  CadreForgeBacklog: {
    when: `${max(of('cadre_forge_queue_depth'))} > 2 * ${sum(of('cadre_ready', 'service="forge"'))}`,
    for: '30m',
    severity: 'warning',
    summary: '{{ $value }} jobs wait for the Forge.',
  },
  CadreForgeFailing: {
    when: `${sum(increase('cadre_forge_jobs_total', '30m', 'outcome="failed"'))} >= 3`,
    for: '5m',
    severity: 'warning',
    summary: "The Forge's jobs keep failing.",
  },
} satisfies Record<string, Alert>;

/** As Prometheus reads it, and as the `spec` of a PrometheusRule. */
export const RULE_FILE = {
  groups: [
    {
      name: 'cadre',
      rules: Object.entries(ALERTS).map(([name, alert]) => ({
        alert: name,
        expr: alert.when.replaceAll('$job', DEFAULT_JOB),
        for: alert.for,
        labels: { job: DEFAULT_JOB, severity: alert.severity },
        annotations: {
          summary: alert.summary,
          runbook: `docs/monitoring.md#${name.toLowerCase()}`,
        },
      })),
    },
  ],
};
