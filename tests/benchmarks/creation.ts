import { TestWorkspace } from '../support/workspace.js';
import { load, pssMb } from './load.js';

/** Issues filed through gRPC, which wait in the backlog, and the memory of `cadre up` afterwards. */
export async function run() {
  const workspace = new TestWorkspace();
  workspace.env.CADRE_API_RATE = '0';
  workspace.configure({ sources: { app: { repo: workspace.repository('app').path } } });
  const server = await workspace.up();
  try {
    let count = 0;
    const create = () => server.api.create(`Issue ${++count}`, '', { backlog: true });
    await load(create, { inFlight: 8, count: 3_000, seconds: 4 });
    console.log('Issues created');
    console.table({
      alone: await load(create, { inFlight: 1, count: 300, seconds: 5 }),
      '64 in flight': await load(create, { inFlight: 64, count: 10_000, seconds: 15 }),
    });
    console.log(`Memory of cadre up after that: ${pssMb(server.pid!)} MB PSS`);
  } finally {
    await server.stop();
    workspace.remove();
  }
}
