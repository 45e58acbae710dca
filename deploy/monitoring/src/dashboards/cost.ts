import { dashboard } from '../dashboard.js';
import { bars, figure, graph, RANGE, WINDOW } from '../panels.js';
import { growth, increase, ratio, sum } from '../promql.js';

const dollars = (window: string): string => growth('cadre_spent_dollars_total', window);
const tokens = (window: string): string => growth('cadre_spent_tokens_total', window);
const escalations = (window: string): string => sum(increase('cadre_escalations_total', window));
const localShare = (window: string): string =>
  ratio(
    increase('cadre_executions_done_total', window, 'place="local"'),
    increase('cadre_executions_done_total', window),
  );

export const cost = dashboard({
  name: 'Cost',
  description: 'What runs use and cost, and how much of the work the Forge does.',
  range: '7d',
  window: '1h',
  lines: [
    [
      figure({
        title: 'Spent',
        description: 'What the runs that ended in the time range cost, where that is known.',
        unit: 'currencyUSD',
        query: sum(dollars(RANGE)),
      }),
      figure({
        title: 'Spent per issue',
        description: 'All spending, planning and review too, for each issue that was done.',
        unit: 'currencyUSD',
        query: ratio(dollars(RANGE), growth('cadre_issues_ended_total', RANGE, 'status="done"')),
      }),
      figure({
        title: 'Runs with no price',
        description: 'Their runtime reported no cost, so the dollars here leave them out.',
        unit: 'short',
        query: sum(growth('cadre_runs_unpriced_total', RANGE)),
      }),
      figure({
        title: 'Tokens',
        description: 'Read and written by the runs that ended in the time range.',
        unit: 'short',
        query: sum(tokens(RANGE)),
      }),
      figure({
        title: 'Local share',
        description: "The Forge's share of the executions that ended well.",
        unit: 'percentunit',
        query: localShare(RANGE),
      }),
      figure({
        title: 'Escalations',
        description: 'Issues that went from the Forge to a premium runtime.',
        unit: 'short',
        query: `round(${escalations(RANGE)})`,
      }),
    ],
    [
      graph(
        {
          title: 'Spent per $window, by runtime',
          description: 'A run counts when it ends.',
          unit: 'currencyUSD',
          queries: { '{{runtime}}': sum(dollars(WINDOW), 'runtime') },
        },
        { stacked: true },
      ),
      bars({
        title: 'Spent by kind of run',
        description: 'In the time range. `cadre usage` has it by member and by epic.',
        unit: 'currencyUSD',
        queries: { '{{kind}}': sum(dollars(RANGE), 'kind') },
      }),
    ],
    [
      graph(
        {
          title: 'Tokens per $window, by runtime',
          description: 'Read and written, where the runtime reports them.',
          unit: 'short',
          queries: { '{{runtime}}': sum(tokens(WINDOW), 'runtime') },
        },
        { stacked: true },
      ),
      bars({
        title: 'Runs by runtime and outcome',
        description: 'In the time range. A run that failed is paid for too.',
        unit: 'short',
        queries: {
          '{{runtime}}: {{outcome}}': `${sum(growth('cadre_runs_total', RANGE), 'runtime, outcome')} > 0`,
        },
      }),
    ],
    [
      graph({
        title: 'Local share',
        description: "The Forge's share of the executions that ended well in the window.",
        unit: 'percentunit',
        queries: { 'local share': localShare(WINDOW) },
      }),
      graph({
        title: 'First tries and escalations per $window',
        description: 'If most first tries escalate, lower `routing.max_local_risk`.',
        unit: 'short',
        queries: {
          'first tries': sum(increase('cadre_local_first_runs_total', WINDOW)),
          escalations: escalations(WINDOW),
        },
      }),
    ],
  ],
});
