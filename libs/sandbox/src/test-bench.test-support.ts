import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, realpathSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { type Plain, type SandboxMode, type Source, SourceSchema } from '@cadre/contracts';
import { Mirrors, removeFolder } from '@cadre/git';
import { TestRepository } from '@cadre/testing';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import type { Job, JobSpec, Sandbox, Step } from './sandbox-port.js';

export const MINUTE = 60_000;
export const LINES = 'one\ntwo\nthree\nfour\nfive\n';

export type MakeSandbox = (dir: string) => Sandbox | Promise<Sandbox>;

/** A source and a worker's sandbox, for one test. */
export async function testBench(make: MakeSandbox, mode: SandboxMode) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-test-')));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await removeFolder(dir);
  });
  const user = TestRepository.create(join(dir, 'shop'), {
    'a.txt': LINES,
    '.gitignore': 'deps/\n',
  });
  const mirror = await new Mirrors(join(dir, 'state/mirrors')).open({
    repo: user.path,
    branch: '',
  });
  const sandbox = await make(join(dir, 'state/sandbox'));
  return {
    dir,
    user,
    mirror,
    open: async (source: Partial<Plain<Source>> = {}, spec: Partial<JobSpec> = {}) =>
      sandbox.open({
        mode,
        workspace: 'acme',
        checkout: { source: create(SourceSchema, source), mirror, commit: await mirror.tip() },
        signal: new AbortController().signal,
        onOutput: () => undefined,
        ...spec,
      }),
    changed: async (job: Job) =>
      mirror.changedPaths(await mirror.treeOf(await mirror.tip()), await job.snapshot()),
  };
}

export const sh = (job: Job, script: string, step: Partial<Step> = {}) =>
  job.run({ command: ['sh', '-c', script], timeoutMs: MINUTE, ...step });

export const outputOf = async (...args: Parameters<typeof sh>) => (await sh(...args)).output;

/** A script that leaves processes behind, one in a session of its own, and a count of them. */
export function strays() {
  const name = randomUUID();
  const child = `require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 9e4)', '${name}'], { detached, stdio: 'inherit' }).unref()`;
  return {
    script: `node -e "for (const detached of [true, false]) ${child}"; echo started`,
    count: async () => Number((await execa('pgrep', ['-fc', name], { reject: false })).stdout),
  };
}

/** The `HOST:PORT` of a server that lasts for this test. */
export async function serve(handler: RequestListener) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
