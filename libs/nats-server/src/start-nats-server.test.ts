import { mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { connect } from 'nats';
import { build } from 'rolldown';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type NatsServerOptions, startNatsServer } from './start-nats-server.js';

async function folder() {
  const dir = await mkdtemp(join(tmpdir(), 'cadre nats "$x '));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

async function start(options: NatsServerOptions) {
  const server = await startNatsServer(options);
  onTestFinished(() => server.stop());
  return server;
}

async function client({ url, token }: { url: string; token: string }) {
  const connection = await connect({ servers: url, token, reconnect: false });
  onTestFinished(() => connection.close());
  return connection;
}

test('keeps what was written across a restart, and takes 8 MB messages', async () => {
  const dir = await folder();
  const first = await start({ dir });
  const writer = await client(first);
  await (await writer.jetstreamManager()).streams.add({ name: 'S', subjects: ['s'] });
  await writer.jetstream().publish('s', 'kept');
  expect(writer.info!.max_payload).toBe(8 * 1024 * 1024);
  await first.stop();

  const reader = await (await client(await start({ dir }))).jetstreamManager();
  expect((await reader.streams.getMessage('S', { seq: 1 })).string()).toBe('kept');
});

test('asks for a token that only its owner can read', async () => {
  const dir = await folder();
  const server = await start({ dir });

  await expect(client({ url: server.url, token: 'wrong' })).rejects.toThrow(/authorization/i);
  expect((await stat(join(dir, 'nats-server.conf'))).mode & 0o777).toBe(0o600);
  expect(await readFile(join(dir, 'nats-server.log'), 'utf8')).not.toContain(server.token);
});

test('refuses a second server on one store', async () => {
  const dir = await folder();
  await start({ dir });
  await expect(start({ dir })).rejects.toThrow('another nats-server is using');
});

test('names a taken port, and leaves the store free', async () => {
  const port = Number(new URL((await start({ dir: await folder() })).url).port);
  const dir = await folder();
  await expect(start({ dir, port })).rejects.toThrow(/did not start.*address already in use/);
  await start({ dir });
});

test('ends when its parent is killed, and hands the store on', async () => {
  const dir = await folder();
  const file = join(dir, 'launcher.mjs');
  const input = join(import.meta.dirname, 'index.ts');
  await build({ input, platform: 'node', tsconfig: 'tsconfig.json', output: { file } });
  const script = `const { startNatsServer } = await import('./launcher.mjs');
    console.log(JSON.stringify(await startNatsServer({ dir: '.' })));`;
  const parent = execa('node', ['--input-type=module', '-e', script], { cwd: dir, reject: false });
  const orphan = JSON.parse(String(await new Promise((got) => parent.stdout.once('data', got))));
  const connection = await client(orphan);

  parent.kill('SIGKILL');
  await parent;
  await start({ dir });
  await vi.waitUntil(() => connection.isClosed(), 60_000);
});
