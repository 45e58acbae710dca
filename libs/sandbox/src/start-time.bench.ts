import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { SandboxMode, SourceSchema } from '@cadre/contracts';
import { Mirrors, removeFolder } from '@cadre/git';
import { LocalSandbox } from './local-sandbox.js';

const ROUNDS = 21;

/** Prints the median times of a job's parts. The tip moves by one file before each round. */
async function measure(dir: string, files: number): Promise<void> {
  const repo = join(dir, 'repo');
  const user = ['-c', 'user.name=User', '-c', 'user.email=user@example.com', '-c', 'gc.auto=0'];
  const git = (...args: string[]): Buffer => execFileSync('git', ['-C', repo, ...user, ...args]);
  for (let number = 0; number < files; number++) {
    const folder = join(repo, String(Math.floor(number / 20)));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${number}.txt`), `line of file ${number}\n`.repeat(50));
  }
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'First');

  const mirror = await new Mirrors(join(dir, 'mirrors')).open({ repo, branch: '' });
  const sandbox = new LocalSandbox({ dir: join(dir, 'sandbox') });
  const times = { start: [] as number[], capture: [] as number[], close: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    writeFileSync(join(repo, '0/0.txt'), String(round));
    git('commit', '--quiet', '--all', '--message', 'Next');
    const commit = await mirror.tip();
    let since = performance.now();
    const job = await sandbox.open({
      mode: SandboxMode.AUTO,
      workspace: 'bench',
      checkout: { source: create(SourceSchema), mirror, commit },
      signal: new AbortController().signal,
      onOutput: () => times.start.push(performance.now() - since),
    });
    await job.run({ command: ['sh', '-c', 'echo; echo >>0/1.txt'], timeoutMs: 60_000 });
    since = performance.now();
    await mirror.capture(commit, await job.snapshot());
    times.capture.push(performance.now() - since);
    since = performance.now();
    await job[Symbol.asyncDispose]();
    times.close.push(performance.now() - since);
  }
  const first = Math.round(times.start[0] ?? NaN);
  const medians = Object.entries(times).map(
    ([name, all]) => `${name} ${Math.round(all.sort((a, b) => a - b)[ROUNDS >> 1] ?? NaN)} ms`,
  );
  console.log(`${files} files: first start ${first} ms, ${medians.join(', ')}`);
}

for (const files of [20, 2000, 20_000]) {
  const dir = mkdtempSync(join(tmpdir(), 'cadre-bench-'));
  await measure(dir, files).finally(() => removeFolder(dir));
}
