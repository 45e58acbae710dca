import { randomBytes } from 'node:crypto';
import { Refusal } from '@cadre/domain';
import { NatsCluster } from '@cadre/testing';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { BlobStore } from './blob-store.js';
import { Bus } from './bus.js';
import { publishOutput, watchOutput } from './live-output.js';
import { enforceFsync, ensureLogStream, LOG_STREAM } from './log-stream.js';
import { isOutage } from './nats-errors.js';
import { Presence } from './presence.js';

let server: NatsCluster;
let bus: Bus;
const connect = () => Bus.connect({ url: server.url, name: 'test', replicas: 1 });

beforeAll(async () => {
  server = await NatsCluster.start();
  bus = await connect();
});

afterAll(async () => {
  await bus.close();
  await server.stop();
});

describe('the log stream', () => {
  afterEach(() => bus.manager.streams.delete(LOG_STREAM));

  test('is made once by services that start together, and denies deleting and purging', async () => {
    await Promise.all([1, 2, 3].map(() => ensureLogStream(bus)));
    const { seq } = await bus.jetStream.publish('cadre.log.a.issue.b', 'kept');

    await expect(bus.manager.streams.deleteMessage(LOG_STREAM, seq)).rejects.toThrow('permitted');
    await expect(bus.manager.streams.purge(LOG_STREAM)).rejects.toThrow('permitted');
  });

  test.each([
    { max_age: 3600e9 },
    { max_msgs: 9 },
    { max_bytes: 1e6 },
    { max_msgs_per_subject: 1 },
  ])('is refused with %o', async (limit) => {
    await ensureLogStream(bus);
    await bus.manager.streams.update(LOG_STREAM, limit);
    await expect(ensureLogStream(bus)).rejects.toThrow(`unsafe: its ${Object.keys(limit)[0]}`);
  });
});

describe('fsync', () => {
  test('a server with `sync_interval: always` is accepted, and one without is refused', async () => {
    await enforceFsync(server.monitorUrl);
    const careless = await NatsCluster.start({ fsync: false });
    await expect(enforceFsync(careless.monitorUrl)).rejects.toThrow('sync_interval: always');

    await careless.stop();
    await expect(enforceFsync(careless.monitorUrl)).rejects.toThrow('CADRE_NATS_MONITOR_URL');
  });
});

describe('blobs', () => {
  test('come back whole, by hash, in their own workspace only', async () => {
    const blobs = await BlobStore.open(bus);
    const data = randomBytes(3_000_000);
    const hash = await blobs.put('one', data);

    expect(data.equals(await blobs.get('one', hash))).toBe(true);
    await expect(blobs.get('two', hash)).rejects.toMatchObject({ code: 'not_found' });
    await expect(blobs.get('two', `../one/${hash}`)).rejects.toMatchObject({ code: 'not_found' });
    expect(await blobs.text('one', await blobs.put('one', ''))).toBe('');
  });

  test('the same content can be stored and read by many at once', async () => {
    const blobs = await BlobStore.open(bus);
    const text = 'é'.repeat(100_000);
    const roundTrip = async () => (await blobs.text('one', await blobs.put('one', text))) === text;
    expect(await Promise.all(Array.from({ length: 10 }, roundTrip))).not.toContain(false);
  });
});

describe('presence', () => {
  test('a worker is alive from its start until its stop', async () => {
    const [one, other] = [await Presence.start(bus, 'one'), await Presence.start(bus, 'other')];
    expect([await other.isAlive(one.worker), await other.isAlive('nobody')]).toEqual([true, false]);
    await one.stop();
    expect(await other.isAlive(one.worker)).toBe(false);
    await other.stop();
  });

  test('a worker that is cut off gives up its claims before others take it for dead', async () => {
    const link = await connect();
    const [lost, other] = [await Presence.start(link, 'lost'), await Presence.start(bus, 'other')];
    const { signal } = lost;
    await link.close();

    await expect.poll(() => other.isAlive(lost.worker), { timeout: 60_000 }).toBe(false);
    expect(signal.aborted).toBe(true);
    await Promise.all([lost.stop(), other.stop()]);
  });
});

test('live output reaches its own watchers only, with no character cut in two', async () => {
  const watching = new AbortController();
  const watcher = watchOutput(bus, 'one', 'plan', watching.signal);
  const first = watcher.next();
  const text = `a${'😀'.repeat(40_000)}`;
  const output = { issue: '', run: '', member: '' };
  publishOutput(bus, 'two', 'plan', { ...output, text: 'of another workspace' });
  publishOutput(bus, 'one', 'other', { ...output, text: 'of another plan' });
  publishOutput(bus, 'one', 'plan', { ...output, text });

  let seen = (await first).value.text;
  while (seen.length < text.length) seen += (await watcher.next()).value.text;
  expect(seen === text).toBe(true);
  watching.abort();
  expect((await watcher.next()).done).toBe(true);
});

test('a server that is away is an outage, in one line', async () => {
  const gone = await NatsCluster.start();
  await gone.stop();
  const error = await Bus.connect({ url: gone.url, name: 'test', replicas: 1 }).catch((e) => e);
  expect(error).toBeInstanceOf(Refusal);
  expect([isOutage(error), error.message]).toEqual([true, expect.stringContaining('NATS_URL')]);
});
