import { Status } from '@cadre/contracts';
import { TestPostgres } from '@cadre/testing';
import { execa } from 'execa';
import { eventually } from '../support/client.js';
import { CADRE, type Server, type TestWorkspace } from '../support/workspace.js';
import { addHistory } from './history.js';
import { instantWorkspace, lifecycles } from './lifecycles.js';
import { medianMs, pssMb, rounded, timed } from './load.js';

const [SMALL, LARGE] = [1_000, Number(process.env.ISSUES ?? 100_000)];

const COMMANDS = [
  '--help',
  'issue list --newest-first --limit 100',
  'issue list --search i-77',
  'chat list',
  'issue show i-500',
  'issue create --title Later --backlog',
  'inbox',
  'sources',
  'team',
  'team sessions',
  'usage',
  'diary',
  'audit replay i-500',
  'apply',
];

/** The API and the CLI on a small and a large workspace. With POSTGRES=1 the read model is there. */
export async function run() {
  const postgres = process.env.POSTGRES ? await TestPostgres.start() : undefined;
  try {
    const small = await measure(SMALL, postgres?.newDatabase());
    const large = await measure(LARGE, postgres?.newDatabase());
    const rows = Object.entries(small).map(([name, ms]) => [
      name,
      {
        [`${SMALL} issues`]: ms,
        [`${LARGE} issues`]: large[name],
        ratio: rounded(large[name]! / ms),
      },
    ]);
    console.log('Milliseconds, as medians');
    console.table(Object.fromEntries(rows));
  } finally {
    await postgres?.stop();
  }
}

async function measure(issues: number, databaseUrl = ''): Promise<Record<string, number>> {
  const workspace = instantWorkspace();
  workspace.env.CADRE_DATABASE_URL = databaseUrl;
  let server = await workspace.up();
  try {
    await server.stop();
    const history = await addHistory(workspace, issues);
    server = await workspace.up();
    await eventually(() => server.api.issues.listIssues({ pageSize: 1 }));
    if (issues === LARGE) await measureAudit(workspace, server, history);

    const starts = [];
    while (starts.length < 3) {
      await server.stop();
      starts.push(await timed(async () => (server = await workspace.up())));
    }
    const figures = {
      'start-up': rounded(starts.sort((a, b) => a - b)[1]!),
      ...(await calls(server, issues)),
    };
    const commands: Record<string, number> = {};
    for (const command of COMMANDS)
      commands[`cadre ${command}`] = await medianMs(5, () => succeed(workspace, command));
    commands['cadre issue list, piped'] = await medianMs(1, () => succeed(workspace, 'issue list'));
    return { ...figures, ...commands };
  } finally {
    await server.stop();
    workspace.remove();
  }
}

async function calls({ api }: Server, issues: number) {
  const done = new AbortController();
  const one = await lifecycles(api, done.signal);
  await medianMs(100, one);
  // Never the same issue twice, so that each is read from the log.
  let turn = 0;
  const anIssue = () => `i-${(turn++ * 7_919) % issues}`;
  const figures = {
    'one more lifecycle': await medianMs(100, one),
    'board page': await medianMs(50, () =>
      api.issues.listIssues({ statuses: [Status.DONE], light: true }),
    ),
    'board counts': await medianMs(20, () => api.issues.countIssues({})),
    'audit timeline': await medianMs(20, () => api.log.listEvents({})),
    'issue page': await medianMs(200, () => api.show(anIssue())),
  };
  done.abort();
  return figures;
}

async function measureAudit(
  workspace: TestWorkspace,
  { pid }: Server,
  { events, readMs }: { events: number; readMs: number },
) {
  const rate = (ms: number) => `${Math.round(events / ms)},000 events a second`;
  console.log(`${events} events; reading them and doing nothing: ${rate(readMs)}`);
  for (const command of ['audit verify', 'audit rebuild']) {
    const before = pssMb(pid!, 'alone');
    let peak = before;
    const sampling = setInterval(() => (peak = Math.max(peak, pssMb(pid!, 'alone'))), 1_000);
    const ms = await timed(() => succeed(workspace, command));
    clearInterval(sampling);
    const share = `1/${(ms / readMs).toFixed(1)} of that`;
    console.log(
      `  cadre ${command}: ${rate(ms)}, ${share}; the services' PSS ${before} MB, at most ${peak} MB`,
    );
  }
}

/** With the real `cadre`: the server's stand-ins would slow a command's start. */
async function succeed({ dir, env }: TestWorkspace, command: string) {
  await execa(process.execPath, [CADRE, ...command.split(' ')], { cwd: dir, env });
}
