/** The job of the Compose file. The chart puts its release's in place of it. */
export const DEFAULT_JOB = 'cadre';

/** The answers that mean a fault of Cadre's, and not of the caller's. */
const FAULT_CODES = 'Internal|Unavailable|Unknown|DataLoss';

/** The waits that end without anyone's doing, and that no other issue prolongs. */
export const WAITS_FOR_CADRE = 'needs_person="false",reason=~"capacity|review|approval|landing"';

const STAGE = 'status, reason, needs_person';

/** The counters that follow from the log, with their own labels. */
const LOG_COUNTERS = {
  cadre_issues_filed_total: 'job',
  cadre_issues_ended_total: 'status',
  cadre_issue_stay_seconds_bucket: `${STAGE}, le`,
  cadre_issue_stay_seconds_sum: STAGE,
  cadre_issue_stay_seconds_count: STAGE,
  cadre_issue_lead_seconds_bucket: 'le',
  cadre_rework_total: 'cause',
  cadre_runs_total: 'kind, runtime, outcome',
  cadre_runs_unpriced_total: 'kind, runtime',
  cadre_spent_tokens_total: 'kind, runtime',
  cadre_spent_dollars_total: 'kind, runtime',
};

export type LogCounter = keyof typeof LOG_COUNTERS;

/** A metric of one installation. */
export function of(metric: string, matchers = ''): string {
  return `${metric}{job="$job"${matchers && ','}${matchers}}`;
}

/**
 * How much a counter of the log grew. Every projector reports the same total, and a new one begins
 * where the old one stopped, so `increase` would count twice across replicas or miss a part.
 */
export function growth(metric: LogCounter, window: string, matchers = ''): string {
  const extreme = (which: string): string =>
    `${which} by (${LOG_COUNTERS[metric]}) (${which}_over_time(${of(metric, matchers)}[${window}]))`;
  return `${extreme('max')} - ${extreme('min')}`;
}

/** How much a counter that each process keeps for itself grew. */
export function increase(metric: string, window: string, matchers = ''): string {
  return `increase(${of(metric, matchers)}[${window}])`;
}

export function rate(metric: string, window: string, matchers = ''): string {
  return `rate(${of(metric, matchers)}[${window}])`;
}

export function sum(expression: string, by = ''): string {
  return by ? `sum by (${by}) (${expression})` : `sum(${expression})`;
}

/** For a gauge that every replica reports alike. */
export function max(expression: string, by = ''): string {
  return by ? `max by (${by}) (${expression})` : `max(${expression})`;
}

/** Has no value where the whole is nothing. */
export function ratio(part: string, whole: string, by = ''): string {
  return `${sum(part, by)} / (${sum(whole, by)} > 0)`;
}

export function quantile(share: number, buckets: string, by = ''): string {
  return `histogram_quantile(${share}, ${sum(buckets, by ? `${by}, le` : 'le')})`;
}

export function issuesNow(matchers: string): string {
  return max(of('cadre_issues', matchers), STAGE);
}

export const READ_MODEL_LAG = `${of('cadre_log_position')} - ${of('cadre_read_model_position')}`;

/** A code's series appears with its first call, so there may be no faults to add up. */
export function faultShare(window: string): string {
  const calls = (matchers = ''): string => rate('cadre_api_call_seconds_count', window, matchers);
  return `(${sum(calls(`code=~"${FAULT_CODES}"`))} or vector(0)) / (${sum(calls())} > 0)`;
}
