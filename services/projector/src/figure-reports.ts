import { namesOf, RunOutcome } from '@cadre/contracts';
import type { Report, Sample } from '@cadre/platform';
import { REWORK_CAUSES, SPAN_SECONDS, type Figure, type FigureName } from '@cadre/read-model';

type Figures = readonly Figure[];
type Labels = Figure['labels'];

/** The metrics that follow from the log alone. Every replica reports the same. */
export const FIGURE_REPORTS: readonly Report<Figures>[] = [
  {
    name: 'cadre_issues',
    help: 'Issues, by status and by what they wait for.',
    type: 'gauge',
    samples: (figures) => named(figures, 'issues'),
  },
  {
    name: 'cadre_issue_oldest_seconds',
    help: 'For how long the oldest unfinished issue has stood so.',
    type: 'gauge',
    samples: (figures) =>
      unfinished(figures).map(({ labels, since = Infinity }) => ({
        labels,
        value: Math.max(0, Date.now() - since) / 1_000,
      })),
  },
  histogram('cadre_issue_stay_seconds', 'How long issues stood so before they moved on.', {
    of: 'stay',
    series: (figures) => unfinished(figures).map(({ labels }) => labels),
  }),
  histogram('cadre_issue_lead_seconds', 'Time from filing to done.', {
    of: 'lead',
    series: () => [{}],
  }),
  counter('cadre_issues_filed_total', 'Issues that were filed.', (figures) => [
    { value: named(figures, 'filed')[0]?.value ?? 0 },
  ]),
  counter('cadre_issues_ended_total', 'Times that an issue reached a terminal status.', (figures) =>
    fromZero(named(figures, 'ended'), 'status', ['done', 'blocked', 'cancelled']),
  ),
  counter('cadre_rework_total', 'Times that work was sent back, retried or reverted.', (figures) =>
    fromZero(named(figures, 'rework'), 'cause', REWORK_CAUSES),
  ),
  counter('cadre_runs_total', 'Runs that ended.', (figures) =>
    named(figures, 'tokens').flatMap(({ labels }) =>
      fromZero(named(figures, 'runs', labels), 'outcome', namesOf(RunOutcome), labels),
    ),
  ),
  counter('cadre_runs_unpriced_total', 'Runs that ended with no known cost.', (figures) =>
    named(figures, 'unpriced'),
  ),
  counter('cadre_spent_tokens_total', 'Tokens that runs read and wrote.', (figures) =>
    named(figures, 'tokens'),
  ),
  counter('cadre_spent_dollars_total', 'What runs cost, where that is known.', (figures) =>
    named(figures, 'microdollars').map(({ labels, value }) => ({ labels, value: value / 1e6 })),
  ),
];

function counter(name: string, help: string, samples: Report<Figures>['samples']): Report<Figures> {
  return { name, help, type: 'counter', samples };
}

function histogram(
  name: string,
  help: string,
  { of, series }: { of: FigureName; series: (figures: Figures) => Labels[] },
): Report<Figures> {
  const parts = (spans: Figures, labels: Labels): Sample[] => {
    let count = 0;
    const buckets = [...SPAN_SECONDS, Infinity].map((bound) => ({
      metricName: `${name}_bucket`,
      labels: { ...labels, le: bound === Infinity ? '+Inf' : String(bound) },
      value: (count += valueAt(spans, 'le', String(bound))),
    }));
    return [
      ...buckets,
      { metricName: `${name}_sum`, labels, value: valueAt(spans, 'le', 'ms') / 1_000 },
      { metricName: `${name}_count`, labels, value: count },
    ];
  };
  return {
    name,
    help,
    type: 'histogram',
    samples: (figures) =>
      series(figures).flatMap((labels) => parts(named(figures, of, labels), labels)),
  };
}

/** A series that first appeared at 1 would show no growth. */
function fromZero(
  figures: Figures,
  label: string,
  values: readonly string[],
  others: Labels = {},
): Sample[] {
  return values.map((value) => ({
    labels: { ...others, [label]: value },
    value: valueAt(figures, label, value),
  }));
}

function unfinished(figures: Figures): Figure[] {
  return named(figures, 'issues').filter(
    ({ labels: { status } }) => status !== 'done' && status !== 'cancelled',
  );
}

function valueAt(figures: Figures, label: string, value: string): number {
  return figures.find(({ labels }) => labels[label] === value)?.value ?? 0;
}

function named(figures: Figures, name: FigureName, labels: Labels = {}): Figure[] {
  const wanted = Object.entries(labels);
  return figures.filter(
    (figure) =>
      figure.name === name && wanted.every(([label, value]) => figure.labels[label] === value),
  );
}
