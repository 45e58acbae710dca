import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Bus } from '@cadre/bus';
import { type NatsServer, startNatsServer } from '@cadre/nats-server';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { type ForgeEvent, type ForgeJob, ForgeQueue } from './forge-queue.js';

const dir = mkdtempSync(join(tmpdir(), 'cadre-forge-queue-'));
const never = new AbortController().signal;
const instances: (() => Promise<void>)[] = [];
let server: NatsServer;
let bus: Bus;

const connect = () =>
  Bus.connect({ url: server.url, token: server.token, name: 'test', replicas: 1 });
const submit = (system: string, onEvent: (event: ForgeEvent) => void = () => {}, signal = never) =>
  new ForgeQueue(bus).submit({ system }, onEvent, signal);
const until = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 60_000 });
const echo = async ({ request, send }: ForgeJob) =>
  send({ case: 'finished', value: { text: request.system } });

/** To the server, a closed connection and a killed process are the same. */
async function instance(work: (job: ForgeJob) => Promise<void>) {
  const own = await connect();
  const queue = new ForgeQueue(own);
  const stop = new AbortController();
  await queue.join(stop.signal);
  const working = (async () => {
    while (!stop.signal.aborted) await queue.take(work, stop.signal);
  })();
  working.catch(() => {});
  const crash = async () => (stop.abort(), own.close());
  instances.push(crash);
  return { crash };
}

beforeAll(async () => {
  server = await startNatsServer({ dir });
  bus = await connect();
});
afterEach(() => Promise.all(instances.splice(0).map((crash) => crash())));
afterAll(async () => {
  await bus.close();
  await server.stop();
  rmSync(dir, { recursive: true });
});

test('with no Forge running, a job is refused as unavailable', async () => {
  await expect(submit('a')).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('no Forge'),
  });
});

test('instances share the queue, each with one job at a time, and every job is done once', async () => {
  const taken: string[] = [];
  let open = false;
  const work = async (job: ForgeJob) => {
    taken.push(job.request.system);
    await until(() => open);
    await echo(job);
  };
  await Promise.all([instance(work), instance(work)]);
  const names = ['a', 'b', 'c', 'd', 'e'];
  const replies = Promise.all(names.map((name) => submit(name)));

  await until(
    async () =>
      taken.length >= 2 && (await bus.manager.streams.info('CADRE_FORGE')).state.messages === 3,
  );
  expect(taken).toHaveLength(2);
  open = true;
  expect((await replies).map(({ text }) => text)).toEqual(names);
  expect(taken.sort()).toEqual(names);
});

test('a cancel stops the job in hand, and a cancelled job that waits is never begun', async () => {
  const taken: string[] = [];
  await instance(async (job) => {
    taken.push(job.request.system);
    await (job.request.system === 'last' ? echo(job) : once(job.signal, 'abort'));
  });
  const stop = new AbortController();
  const running = submit('running', undefined, stop.signal);
  await until(() => taken.length > 0);
  const waiting = submit('waiting', undefined, stop.signal);
  await until(async () => (await bus.manager.streams.info('CADRE_FORGE')).state.messages === 1);

  stop.abort(new Error('enough'));
  await Promise.all([running, waiting].map((job) => expect(job).rejects.toThrow('enough')));
  await submit('last');
  expect(taken).toEqual(['running', 'last']);
});

test('a crash costs only the job in hand', async () => {
  const first = await instance(async ({ send, signal }) => {
    send({ case: 'text', value: 'half' });
    await once(signal, 'abort');
  });
  const events: ForgeEvent[] = [];
  const lost = submit('lost', (event) => events.push(event)).catch((error) => error);
  await until(() => events.length > 0);
  await instance(echo);
  await first.crash();

  expect(await lost).toMatchObject({ code: 'unavailable' });
  expect(events).toEqual([{ case: 'text', value: 'half' }]);
  expect(await submit('next')).toMatchObject({ text: 'next' });
});

test('a refusal keeps its code, and a prompt of megabytes is refused at once', async () => {
  await instance(async ({ send }) =>
    send({ case: 'refused', value: { code: 'not_found', message: 'no model' } }),
  );
  await expect(submit('a')).rejects.toMatchObject({ code: 'not_found', message: 'no model' });
  await expect(submit('a'.repeat(2 ** 26))).rejects.toMatchObject({ code: 'over_limit' });
});
