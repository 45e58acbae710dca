import { Refusal } from '@cadre/domain';
import { NatsCluster } from '@cadre/testing';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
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

describe('a request', () => {
  const ask = (link: Bus, subject: string, signal?: AbortSignal) =>
    link.inbox.ask(subject, '', { timeoutMs: 600_000, signal }, (reply) => reply.string());

  test('that nobody hears fails at once, as an outage', async () => {
    await expect(ask(bus, 'nobody')).rejects.toSatisfy(isOutage);
  });

  test('that gets no answer ends with its signal, or with its connection', async () => {
    const link = await connect();
    link.connection.subscribe('silent');
    const leaving = new AbortController();
    const [aborted, cut] = [ask(link, 'silent', leaving.signal), ask(link, 'silent')];
    leaving.abort(new Error('the caller left'));
    await expect(aborted).rejects.toThrow('the caller left');
    await Promise.all([expect(cut).rejects.toSatisfy(isOutage), link.close()]);
    await expect(ask(link, 'silent')).rejects.toSatisfy(isOutage);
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
