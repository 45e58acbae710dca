import { randomBytes, randomUUID } from 'node:crypto';
import { create, toBinary } from '@bufbuild/protobuf';
import { Bus, ensureLogStream, LOG_STREAM } from '@cadre/bus';
import { CommitSchema } from '@cadre/contracts';
import { startNatsServer } from '@cadre/nats-server';
import { NatsCluster, startEventStore, type EventStoreStandIn } from '@cadre/testing';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  expect,
  onTestFinished,
  test,
  vi,
} from 'vitest';
import type { CommitStore, StoredCommit } from '../commit-store.js';
import { follow } from '../replay.js';
import { CommitStreams } from './commit-streams.js';
import { Connection } from './connection.js';
import { openStore } from './open-store.js';
import { RelayedStore } from './relayed-store.js';

const dir = mkdtempSync(join(tmpdir(), 'cadre-relay-'));
let nats: Awaited<ReturnType<typeof startNatsServer>>;
let bus: Bus;
let server: EventStoreStandIn;

beforeAll(async () => {
  nats = await startNatsServer({ dir });
  bus = await Bus.connect({ ...nats, name: 'test', replicas: 1 });
  await ensureLogStream(bus);
});
afterAll(async () => {
  await bus.close();
  await nats.stop();
  rmSync(dir, { recursive: true });
});
beforeEach(async () => {
  server = await startEventStore();
  await loseCopy();
});
afterEach(() => {
  vi.restoreAllMocks();
  server.stop();
});

const open = () => RelayedStore.open(bus, server.url);

async function loseCopy() {
  await bus.manager.streams.delete(LOG_STREAM);
  await ensureLogStream(bus);
}

function commitOf(cause = '', aggregateId: string = randomUUID()) {
  const fields = { workspace: 'w', aggregateKind: 'issue', aggregateId, cause };
  return create(CommitSchema, { id: randomUUID(), wakes: ['router', 'executor'], ...fields });
}

/** As a writer does that dies before it has copied them. */
async function storeOnly(count: number) {
  const streams = new CommitStreams(new Connection(server.url));
  const commits = Array.from({ length: count }, () => commitOf());
  for (const commit of commits) {
    await streams.append(commit, toBinary(CommitSchema, commit), 0);
    server.log.addForeign('$et-CadreCommit', '$>');
  }
  return commits.map(({ id }, at) => [at + 1, id]);
}

async function everything(store: CommitStore) {
  const { position } = await store.head();
  const commits: StoredCommit[] = [];
  for await (const batch of follow(store, {}, 0, new AbortController().signal))
    if (commits.push(...batch) >= position) break;
  return commits;
}

const placesOf = (commits: StoredCommit[]) =>
  commits.map(({ position, commit }) => [position, commit.id]);

test('relays that race, fail and lose replies on a cluster copy each commit once, in order', async () => {
  const expected = await storeOnly(200);
  const cluster = await NatsCluster.start({ size: 3 });
  onTestFinished(() => cluster.stop());
  const crash = vi.fn((when: string) => new Error(`crashed ${when}`));
  const stores = await Promise.all(
    [1, 2, 3].map(async (replica) => {
      const own = await Bus.connect({ url: cluster.url, name: 'test', replicas: 3 });
      onTestFinished(() => own.close());
      await vi.waitFor(() => ensureLogStream(own), { timeout: 60_000, interval: 200 });
      const ask = own.inbox.ask.bind(own.inbox);
      let calls = 0;
      vi.spyOn(own.inbox, 'ask').mockImplementation(async (...message) => {
        const call = message[0].startsWith('cadre.log.') ? ++calls : 0;
        if (call === 7 * replica) throw crash('before');
        const stored = await ask(...message);
        if (call === 20 * replica) throw crash('after');
        return stored;
      });
      return vi.waitFor(() => RelayedStore.open(own, server.url), { timeout: 60_000 });
    }),
  );
  for (const store of stores) expect(placesOf(await everything(store))).toEqual(expected);
  expect(crash).toHaveBeenCalledWith('after');
});

test("a dead writer's commit is never missed by a read of its aggregate or of the head", async () => {
  const store = await open();
  const commit = commitOf();
  await new CommitStreams(new Connection(server.url)).append(
    commit,
    toBinary(CommitSchema, commit),
    0,
  );
  expect(
    (await store.last({ workspace: 'w', kind: 'issue', id: commit.aggregateId }))?.commit,
  ).toEqual(commit);
  await storeOnly(2);
  expect((await store.head()).position).toBe(3);
});

test("a dead writer's commit wakes its services though nobody asks, also after an outage", async () => {
  const complain = vi.fn();
  const { isReady, close } = await openStore(bus, server.url, complain);
  onTestFinished(close);
  server.isReady = false;
  await expect.poll(isReady, { timeout: 60_000 }).toBe(false);
  expect(complain).toHaveBeenCalledWith(expect.objectContaining({ code: 'unavailable' }));
  server.isReady = true;
  await storeOnly(1);

  const copied = await vi.waitFor(
    () => bus.manager.streams.getMessage(LOG_STREAM, { seq: 1 }),
    60_000,
  );
  expect(copied.header.get('Cadre-Wakes')).toBe('router,executor');
  await expect.poll(isReady, { timeout: 60_000 }).toBe(true);
});

test('a lost copy comes back with the same identity, positions and bytes, large commits too', async () => {
  const store = await open();
  const large = commitOf(randomBytes(1_300_000).toString('hex'), 'plan');
  // A part is stored and then times out, and later another.
  let appends = 0;
  server.afterAppend = () => [2, 5].includes(++appends);
  const first = (await store.append(commitOf('', 'plan'), 0)) as StoredCommit;
  const second = (await store.append(large, first.position)) as StoredCommit;
  expect(await store.append(commitOf('x'.repeat(1_100_000), 'plan'), first.position)).toBe(
    'conflict',
  );
  const third = (await store.append(commitOf('', 'plan'), second.position)) as StoredCommit;
  const head = await store.head();

  await loseCopy();
  const reopened = await open();
  const asText = ({ position, bytes }: StoredCommit) => [
    position,
    Buffer.from(bytes).toString('base64'),
  ];
  expect((await everything(reopened)).map(asText)).toEqual([first, second, third].map(asText));
  expect([await reopened.head(), head.position]).toEqual([head, 3]);
  expect(await reopened.append(commitOf('', 'plan'), 3)).toMatchObject({ position: 4 });
});

test("other programs' events are passed over, however many, and even once they are scavenged", async () => {
  const store = await open();
  for (let count = 0; count < 600; count++) server.log.addForeign('orders', 'CadreCommit');
  expect(await store.append(commitOf(), 0)).toMatchObject({ position: 1 });
  server.log.addForeign('$stats', '$statsCollected');
  await store.head();
  server.log.events.pop();
  expect(await store.append(commitOf(), 0)).toMatchObject({ position: 2 });
});

test("another program's event in an aggregate's stream is an error, not a conflict for ever", async () => {
  const store = await open();
  server.log.addForeign('cadre-w.issue.taken', 'Note');
  await expect(store.append(commitOf('', 'taken'), 0)).rejects.toThrow(
    'another program has written',
  );
});

test('a server that has another log, or was set back, is refused and nothing is copied', async () => {
  const store = await open();
  for (const cause of ['a', 'bb']) await store.append(commitOf(cause), 0);
  const lacks = 'EventStoreDB lacks commit 2 of the copy in NATS';

  server.log.setBackTo(server.log.events.length - 1);
  await expect(store.head()).rejects.toThrow(lacks);
  await storeOnly(3);
  await expect(open()).rejects.toThrow(lacks);
  server.stop();
  server = await startEventStore();
  await storeOnly(5);
  await expect(open()).rejects.toThrow(lacks);
  expect((await bus.manager.streams.info(LOG_STREAM)).state.messages).toBe(2);
});

test('a copy is never used as the log, nor a log as the copy', async () => {
  await (await open()).append(commitOf(), 0);
  await expect(openStore(bus, undefined, vi.fn())).rejects.toThrow('set CADRE_EVENTSTORE_URL');

  await loseCopy();
  await (await openStore(bus, undefined, vi.fn())).store.append(commitOf(), 0);
  await expect(open()).rejects.toThrow('NATS holds a log of its own');
});

test('a server that takes smaller appends says so', async () => {
  const store = await open();
  server.maxAppendSize = 1_000;
  await expect(store.append(commitOf('x'.repeat(2_000)), 0)).rejects.toMatchObject({
    code: 'over_limit',
    message: expect.stringContaining('MaxAppendSize of 1000 bytes'),
  });
});

test('a URL may be in the form for KurrentDB, and its password is never shown', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
  const url = server.url.replace('esdb://', 'kurrentdb://me:hunter2@');
  const store = await RelayedStore.open(bus, `${url}&colour=blue&throwOnAppendFailure=false`);
  await store.append(commitOf('', 'one'), 0);
  expect(await store.append(commitOf('', 'one'), 0)).toBe('conflict');
  const refusal = await RelayedStore.open(bus, `${url}&tls=maybe`).catch((error) => error);

  expect(refusal.message).toContain('CADRE_EVENTSTORE_URL must be like');
  expect(warn).toHaveBeenCalled();
  expect(`${refusal.message} ${warn.mock.calls}`).not.toContain('hunter2');
});
