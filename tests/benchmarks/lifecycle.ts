import { instantWorkspace, lifecycles } from './lifecycles.js';
import { load } from './load.js';

/** Create, route, execute, review, approve, finish and notify, through the API, the log and the read model. */
export async function run() {
  const workspace = instantWorkspace();
  const server = await workspace.up();
  const done = new AbortController();
  try {
    const one = await lifecycles(server.api, done.signal);
    await load(one, { inFlight: 64, count: 2_000, seconds: 6 });
    console.log('Lifecycles');
    console.table({
      '64 in flight': await load(one, { inFlight: 64, count: 2_000, seconds: 30 }),
      alone: await load(one, { inFlight: 1, count: 300, seconds: 15 }),
    });
  } finally {
    done.abort();
    await server.stop();
    workspace.remove();
  }
}
