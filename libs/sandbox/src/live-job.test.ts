import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { create } from '@bufbuild/protobuf';
import { SandboxMode, SourceSchema } from '@cadre/contracts';
import { type Mirror, Mirrors, removeFolder } from '@cadre/git';
import { TestRepository, writeFiles } from '@cadre/testing';
import { execa } from 'execa';
import { beforeEach, expect, test } from 'vitest';
import { isClosed } from './closed-servers.js';
import { LocalSandbox, shell } from './index.js';
import { systemIsolation } from './probe.js';

const timeoutMs = 60_000;

let dir: string;
let mirror: Mirror;

beforeEach(async () => {
  dir = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-test-')));
  const { path } = TestRepository.create(join(dir, 'shop'), { 'a.txt': 'a\n' });
  mirror = await new Mirrors(join(dir, 'mirrors')).open({ repo: path, branch: '' });
  return () => removeFolder(dir);
});

async function open(source = {}) {
  return new LocalSandbox({ dir: join(dir, 'sandbox') }).open({
    mode: SandboxMode.AUTO,
    workspace: 'acme',
    checkout: { source: create(SourceSchema, source), mirror, commit: await mirror.tip() },
    signal: new AbortController().signal,
    onOutput: () => undefined,
  });
}

const changedIn = async (tree: string) =>
  mirror.changedPaths(await mirror.treeOf(await mirror.tip()), tree);

test('a snapshot during a step leaves out set-up, and leaves no trace in the last one', async () => {
  await using job = await open({ setup: 'touch installed' });
  await job.setUp(timeoutMs);
  let during = '';
  await job.run({
    command: shell('touch built; echo b >a.txt; echo ready; read _; echo built >.gitignore'),
    timeoutMs,
    async converse({ stdin, stdout }) {
      await new Promise((resolve) => stdout.once('data', resolve));
      during = await job.snapshot();
      stdin.end('\n');
      await text(stdout);
    },
  });
  expect(await changedIn(during)).toEqual(['a.txt', 'built']);
  expect(await changedIn(await job.snapshot())).toEqual(['.gitignore', 'a.txt']);
});

test("the program that takes such a snapshot finds no host's file behind a link", async () => {
  writeFiles(dir, { 'private/key': 'private', 'shown/own': 'own' });
  await execa('ln', ['-s', join(dir, 'private'), join(dir, 'shown/link')]);
  const [program, ...words] = systemIsolation.enclose([join(dir, 'shown')]);
  const { stdout } = await execa(program!, [...words, 'cat', 'own', 'link/key'], {
    cwd: join(dir, 'shown'),
    reject: false,
  });
  expect(stdout).toBe('own');
});

test("waiting for Cadre's service is not silence", async () => {
  await using job = await open();
  const ask = `exec 5<>/dev/tcp/127.0.0.1/$(basename \${URL##*:}); printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&5; tail -n 1 <&5`;
  const result = await job.run({
    command: ['bash', '-c', `(while [ ! -e asked ]; do echo; sleep 0.05; done) & ${ask}`],
    service: {
      variable: 'URL',
      handler(_, response) {
        writeFiles(join(dir, 'sandbox/jobs/1/work'), { asked: '' });
        void sleep(4_500).then(() => response.end('answer'));
      },
    },
    timeoutMs,
    idleTimeoutMs: 2_000,
  });
  expect(result).toMatchObject({ ending: 'exited', output: expect.stringContaining('answer') });
});

test.each([
  ['nats://127.0.0.1:4333', '::1', 4333, true],
  ['localhost', '127.0.0.2', 4222, true],
  ['nats://127.0.0.1:4333', '127.0.0.1', 4334, false],
  ['nats://203.0.113.7:4222', '203.0.113.7', 4222, true],
  ['nats://203.0.113.7:4222', '203.0.113.8', 4222, false],
])('with the server %s, %s port %i is closed: %s', async (server, address, port, closed) => {
  expect(await isClosed([server], [address], port)).toBe(closed);
});
