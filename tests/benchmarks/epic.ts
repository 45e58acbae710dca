import { timestampMs } from '@bufbuild/protobuf/wkt';
import type { Commit } from '@cadre/contracts';
import type { TestClient } from '../support/client.js';
import { plans, writes } from '../support/scripts.js';
import { TestWorkspace } from '../support/workspace.js';

const ISSUES = 16;
const AGENT_MS = 2_000;
const CHECK = 'sleep 1';
const TARGET = 5;

/** Each step ends with the last event of this kind. */
const STEPS = {
  planned: 'planProposed',
  executed: 'changeCaptured',
  reviewed: 'reviewGiven',
  landed: 'issueLanded',
  reported: 'reportWritten',
};

/** An epic with disjoint write paths in one repository, from request to report, against one issue at a time. */
export async function run() {
  const parallel = await measure({});
  const exclusive = await measure({ concurrency: 'exclusive' });
  console.log(`Epic of ${ISSUES} issues: seconds from the request until all were…`);
  console.table({ 'default settings': parallel, 'concurrency: exclusive': exclusive });
  const ratio = exclusive.reported! / parallel.reported!;
  console.log(`${ratio.toFixed(1)}x as fast as one at a time (target ${TARGET}x)`);
}

async function measure(source: object) {
  const workspace = new TestWorkspace();
  const repo = workspace.repository('app');
  workspace.configure({ sources: { app: { repo: repo.path, check: CHECK, ...source } } });
  const server = await workspace.up();
  try {
    const issues = Array.from({ length: ISSUES }, (_, key) => ({
      key,
      title: `Write part ${key}`,
      body: writes({ [`part-${key}/index.txt`]: `${key}\n` }, AGENT_MS),
      write_paths: [`part-${key}/`],
    }));
    const { plan } = await server.api.chats.ask({ text: plans(...issues) });
    const commits = await untilReported(server.api, plan);
    const landed = Number(repo.git('rev-list', '--count', 'main')) - 1;
    if (landed !== ISSUES) throw new Error(`only ${landed} of ${ISSUES} issues landed`);

    const secondsTo = (type: string) => {
      const last = commits.findLast(({ events }) => events.some(({ kind }) => kind.case === type));
      return (timestampMs(last!.time!) - timestampMs(commits[0]!.time!)) / 1_000;
    };
    return Object.fromEntries(Object.entries(STEPS).map(([step, type]) => [step, secondsTo(type)]));
  } finally {
    await server.stop();
    workspace.remove();
  }
}

async function untilReported({ log, workspace }: TestClient, plan: string) {
  const commits: Commit[] = [];
  for await (const { commit } of log.watchEvents({ workspace, after: 0n, correlation: plan })) {
    if (commit) commits.push(commit);
    if (commit?.events.some(({ kind }) => kind.case === STEPS.reported)) break;
  }
  return commits;
}
