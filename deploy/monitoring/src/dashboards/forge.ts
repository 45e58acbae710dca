import { dashboard } from '../dashboard.js';
import { figure, graph, RANGE, WINDOW } from '../panels.js';
import { increase, max, of, rate, ratio, sum } from '../promql.js';

const FORGE = 'service="forge"';

const queued = max(of('cadre_forge_queue_depth'));
const running = sum(of('cadre_forge_jobs_running'));
const seconds = (window: string): string => increase('cadre_forge_model_seconds_total', window);
const tokens = (kinds: string, window = WINDOW): string =>
  increase('cadre_forge_tokens_total', window, `kind=~"${kinds}"`);

export const forge = dashboard({
  name: 'Forge',
  description: 'The local model: its queue, its speed and how its tries end.',
  range: '6h',
  window: '15m',
  lines: [
    [
      figure({
        title: 'Instances',
        description: 'Those that are ready. Each does one job at a time.',
        unit: 'short',
        query: sum(of('cadre_ready', FORGE)),
      }),
      figure({
        title: 'Queued jobs',
        description: 'Jobs that wait for an instance.',
        unit: 'short',
        query: queued,
      }),
      figure({
        title: 'Tokens written a second',
        description: "Over the model's working time in the time range, its reading included.",
        unit: 'short',
        query: ratio(tokens('written', RANGE), seconds(RANGE)),
      }),
      figure({
        title: 'First tries that ended well',
        description: 'Of the executions that the Forge tried ahead of a premium runtime.',
        unit: 'percentunit',
        query: ratio(
          increase('cadre_local_first_runs_total', RANGE, 'ending="done"'),
          increase('cadre_local_first_runs_total', RANGE),
        ),
      }),
    ],
    [
      graph({
        title: 'Jobs',
        description: 'A queue that does not empty calls for more instances.',
        unit: 'short',
        queries: { queued, running },
      }),
      graph(
        {
          title: 'Jobs per $window, by outcome',
          description: 'A job is refused when, say, it is too large for the context.',
          unit: 'short',
          queries: { '{{outcome}}': sum(increase('cadre_forge_jobs_total', WINDOW), 'outcome') },
        },
        { stacked: true },
      ),
      graph({
        title: 'Busy share',
        description: 'How much of the time each instance spent on jobs that finished.',
        unit: 'percentunit',
        queries: { '{{instance}}': rate('cadre_forge_model_seconds_total', WINDOW) },
      }),
    ],
    [
      graph({
        title: 'Time for a job',
        description: "The model's mean working time, without the wait in the queue.",
        unit: 's',
        queries: {
          mean: ratio(
            seconds(WINDOW),
            increase('cadre_forge_jobs_total', WINDOW, 'outcome="finished"'),
          ),
        },
      }),
      graph({
        title: 'Tokens per $window',
        description: 'Read, found in the cache, and written.',
        unit: 'short',
        queries: { '{{kind}}': sum(tokens('read|cached|written'), 'kind') },
      }),
      graph({
        title: 'Work saved',
        description: 'Prompt tokens that were in the cache, and drafted tokens that were right.',
        unit: 'percentunit',
        queries: {
          'cache hits': ratio(tokens('cached'), tokens('read|cached')),
          'drafts accepted': ratio(tokens('accepted'), tokens('drafted')),
        },
      }),
    ],
    [
      graph(
        {
          title: 'First tries per $window, by ending',
          description: 'One that failed goes on to a premium runtime, once.',
          unit: 'short',
          queries: {
            '{{ending}}': sum(increase('cadre_local_first_runs_total', WINDOW), 'ending'),
          },
        },
        { stacked: true },
      ),
      graph({
        title: 'Instances by backend',
        description: 'What runs the model. With `auto`, it is known from the first job on.',
        unit: 'short',
        queries: { '{{backend}}': sum(of('cadre_forge_backend_info'), 'backend') },
      }),
      graph({
        title: 'Memory',
        description: "Each instance's resident memory. A GPU's own is not in it.",
        unit: 'bytes',
        queries: { '{{instance}}': of('process_resident_memory_bytes', FORGE) },
      }),
    ],
  ],
});
