import { TestPostgres } from '@cadre/testing';
import { eventually } from '../support/client.js';
import { startHttpReceiver } from '../support/receivers.js';
import type { Server, TestWorkspace } from '../support/workspace.js';
import { instantWorkspace, lifecycles } from './lifecycles.js';
import { median, medianMs, pssMb, rounded, timed } from './load.js';
import { CALLS } from './scale/calls.js';
import { COMMANDS, WHOLE_LOG_COMMANDS } from './scale/commands.js';
import { gapsInTables } from './scale/coverage.js';
import { addHistory } from './scale/history.js';
import { timeRow, type Scene } from './scale/row.js';
import { addSinks, subjectsIn } from './scale/subjects.js';

const [SMALL, LARGE] = [1_000, Number(process.env.ISSUES ?? 100_000)];

type Figures = Record<string, number>;

/** The API and the CLI on a small and a large workspace. With POSTGRES=1 the read model is there. */
export async function run() {
  const gaps = gapsInTables();
  if (gaps.length > 0) throw new Error(gaps.join('\n'));
  const postgres = process.env.POSTGRES ? await TestPostgres.start() : undefined;
  try {
    const small = await measure(SMALL, postgres?.newDatabase());
    const large = await measure(LARGE, postgres?.newDatabase());
    const rows = Object.entries(small).map(([name, ms]) => [
      name,
      {
        [`${SMALL} issues`]: ms,
        ...(large[name] && { [`${LARGE} issues`]: large[name], ratio: rounded(large[name] / ms) }),
      },
    ]);
    console.log('Milliseconds, as medians');
    console.table(Object.fromEntries(rows));
  } finally {
    await postgres?.stop();
  }
}

async function measure(issues: number, databaseUrl = ''): Promise<Figures> {
  const workspace = instantWorkspace();
  workspace.env.CADRE_DATABASE_URL = databaseUrl;
  const receiver = await startHttpReceiver();
  addSinks(workspace, receiver);
  let server = await workspace.up();
  try {
    await server.stop();
    const history = await addHistory(workspace, issues);
    server = await workspace.up();
    await eventually(() => server.api.issues.listIssues({ pageSize: 1 }));
    const wholeLog = await wholeLogCommands(sceneOf(workspace, server, issues), history);

    const starts = [];
    while (starts.length < 3) {
      await server.stop();
      starts.push(await timed(async () => (server = await workspace.up())));
    }
    const figures: Figures = {
      'start-up': median(starts),
      'one more lifecycle': await oneMoreLifecycle(server),
    };
    const scene = sceneOf(workspace, server, issues);
    for (const row of [...CALLS, ...COMMANDS]) figures[row.name] = await timeRow(row, scene);
    return { ...figures, ...wholeLog };
  } finally {
    await server.stop();
    receiver.stop();
    workspace.remove();
  }
}

function sceneOf(workspace: TestWorkspace, server: Server, issues: number): Scene {
  return { workspace, server, issues, subjects: subjectsIn(workspace, server, issues) };
}

async function oneMoreLifecycle({ api }: Server) {
  const done = new AbortController();
  const one = await lifecycles(api, done.signal);
  await medianMs(100, one);
  return medianMs(100, one).finally(() => done.abort());
}

/** Also prints the pace of each, and what it does to the services' memory. */
async function wholeLogCommands(
  scene: Scene,
  { events, readMs }: Record<'events' | 'readMs', number>,
) {
  const rate = (ms: number) =>
    `${rounded((events * 1_000) / ms).toLocaleString('en')} events a second`;
  const memory = () => pssMb(scene.server.pid!, 'alone');
  console.log(`${events} events; reading them and doing nothing: ${rate(readMs)}`);
  const figures: Figures = {};
  for (const row of WHOLE_LOG_COMMANDS.filter(({ upTo = Infinity }) => scene.issues <= upTo)) {
    const samples = [memory()];
    const sampling = setInterval(() => samples.push(memory()), 1_000);
    const ms = await timeRow(row, scene).finally(() => clearInterval(sampling));
    const share = `1/${(ms / readMs).toFixed(1)} of that`;
    const pss = `the services' PSS ${samples[0]} MB, at most ${Math.max(...samples)} MB`;
    console.log(`  ${row.name}: ${rate(ms)}, ${share}; ${pss}`);
    figures[row.name] = ms;
  }
  return figures;
}
