import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findNatsServer, NATS_VERSION } from './find-nats-server.js';
import { releaseName } from './release-archive.js';

const standIn = (path: string, version: string) =>
  writeFile(path, `#!/bin/sh\necho "nats-server: v${version}"\n`, { mode: 0o755 });

/** A machine without Go or nats-server, and a stand-in for the makers' release page. */
async function machine({ damaged = false } = {}) {
  const root = await mkdtemp(join(tmpdir(), 'cadre-find-'));
  const [bin, name] = [join(root, 'bin'), releaseName(NATS_VERSION)];
  await Promise.all([mkdir(bin), mkdir(join(root, name))]);
  const tools = await execa('which', ['tar', 'gzip', 'flock'], { lines: true, reject: false });
  for (const tool of tools.stdout) await symlink(tool, join(bin, tool.split('/').at(-1)!));

  await standIn(join(root, name, 'nats-server'), NATS_VERSION);
  const packed = await execa('tar', ['-czf', '-', name], {
    cwd: root,
    encoding: 'buffer',
    stripFinalNewline: false,
  });
  const sum = hash('sha256', packed.stdout);
  const files = {
    [`/v${NATS_VERSION}/SHA256SUMS`]: `${sum}  ${name}.tar.gz\n`,
    [`/v${NATS_VERSION}/${name}.tar.gz`]: packed.stdout.subarray(damaged ? 1 : 0),
  };
  const requests: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requests.push(url);
    response.end(files[url]);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const { port } = server.address() as AddressInfo;
  vi.stubEnv('PATH', bin);
  vi.stubEnv('CADRE_CACHE_DIR', join(root, 'cache'));
  vi.stubEnv('CADRE_NATS_RELEASES_URL', `http://127.0.0.1:${port}`);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    server.close();
    await rm(root, { recursive: true });
  });
  return { bin, requests, installed: join(root, 'cache', `nats-server-${NATS_VERSION}`) };
}

test.each([
  ['2.14.5', true],
  ['2.100.0', true],
  ['2.14.4', false],
  ['2.9.10', false],
])('version %s on PATH is used: %s', async (version, used) => {
  const { bin, installed } = await machine();
  await standIn(join(bin, 'nats-server'), version);
  expect(await findNatsServer()).toBe(used ? 'nats-server' : join(installed, 'nats-server'));
});

test('downloads once for concurrent and later calls', async () => {
  const { requests } = await machine();
  const found = await Promise.all([findNatsServer(), findNatsServer(), findNatsServer()]);
  expect(new Set([...found, await findNatsServer()]).size).toBe(1);
  expect(requests).toHaveLength(2);
});

test('falls back to the archive when Go cannot build it', async () => {
  const { bin, installed } = await machine();
  await writeFile(join(bin, 'go'), '#!/bin/sh\n[ "$1" = version ]\n', { mode: 0o755 });
  const steps: string[] = [];
  expect(await findNatsServer((step) => steps.push(step))).toBe(join(installed, 'nats-server'));
  expect(steps).toEqual([expect.stringContaining('Go'), expect.stringContaining('Downloading')]);
});

test('refuses an archive that fails its checksum, keeps nothing, and names the command', async () => {
  const { installed } = await machine({ damaged: true });
  await expect(findNatsServer()).rejects.toThrow(/published checksum.*go install github\.com/);
  expect(await readdir(installed)).toEqual(['install.lock']);
});
