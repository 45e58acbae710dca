import { setTimeout as sleep } from 'node:timers/promises';
import { TestWorkspace } from '../support/workspace.js';
import { median } from './load.js';

const [WARM_UP, ROUNDS] = [3, 30];
/** Its change lands, so that every run starts from a new tip. */
const AGENT = `date +started=%s%3N; date +%N > changed.txt; echo '⟦report⟧ {"outcome":"done","verdict":"approve","summary":"Done."}'`;

/** From the call that starts an issue until its agent's process runs, in its checkout and its sandbox. */
export async function run() {
  console.log(`Issue started to agent running, median of ${ROUNDS}`);
  for (const files of [20, 20_000]) console.log(`  ${files} files: ${await measure(files)} ms`);
}

async function measure(files: number) {
  const workspace = new TestWorkspace();
  const tree = Array.from({ length: files }, (_, n) => [`d${n % 200}/f${n}.txt`, `${n}\n`]);
  workspace.configure({
    autonomy: 'high',
    sources: { app: { repo: workspace.repository('app', Object.fromEntries(tree)).path } },
    runtimes: { script: { type: 'command', command: ['sh', '-c', AGENT] } },
  });
  const { api, stop } = await workspace.up();
  try {
    const times = [];
    while (times.length < WARM_UP + ROUNDS) {
      const id = await api.create('Change a file', '', { backlog: true });
      const asked = Date.now();
      await api.issues.startIssue({ id });
      await sleep(200);
      const hash = (await api.until(id, 'done')).runs[0]!.record!.transcriptBlob;
      // The checkout is cleaned after the run.
      await sleep(500);
      for await (const { data } of api.log.readBlob({ workspace: api.workspace, hash }))
        times.push(Number(/started=(\d+)/.exec(Buffer.from(data).toString())![1]) - asked);
    }
    return median(times.slice(WARM_UP));
  } finally {
    await stop();
    workspace.remove();
  }
}
