import { randomUUID } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import { Bus, ensureLogStream, isOutage, LOG_STREAM, type Scope } from '@cadre/bus';
import { CommitSchema, type Commit } from '@cadre/contracts';
import { NatsCluster, startEventStore } from '@cadre/testing';
import { DeadlineExceededError, EventStoreDBClient } from '@eventstore/db-client';
import { ErrorCode, NatsError } from 'nats';
import pRetry from 'p-retry';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import type { CommitStore, StoredCommit } from './commit-store.js';
import { openStore } from './eventstore/open-store.js';
import { JetStreamStore } from './jetstream-store.js';
import { follow } from './replay.js';

/** What an adapter brings to this suite. */
interface Fixture {
  /** Two clients of one log. */
  store: CommitStore;
  rival: CommitStore;
  /** The next append of `store` times out, after it was stored or without that. */
  timeOutOnce(stored: boolean, meanwhile?: () => Promise<unknown>): void;
  /** Only where the log has replicas. */
  killLeader?(): Promise<void>;
  stop(): Promise<void>;
}

const REAL_EVENTSTORE = process.env.CADRE_TEST_EVENTSTORE_URL;

const ADAPTERS: [string, () => Promise<Fixture>, boolean][] = [
  ['JetStream on one server', () => jetStream(1), false],
  ['JetStream on a cluster', () => jetStream(3), true],
  REAL_EVENTSTORE
    ? ['EventStoreDB', () => eventStore(REAL_EVENTSTORE), false]
    : ['a stand-in for EventStoreDB', () => eventStore(), true],
];

async function jetStream(replicas: number): Promise<Fixture> {
  const servers = await NatsCluster.start({ size: replicas });
  const connect = () => Bus.connect({ url: servers.url, name: 'test', replicas });
  const [bus, other] = [await connect(), await connect()];
  await pRetry(() => ensureLogStream(bus), { minTimeout: 200 });
  const ask = bus.inbox.ask.bind(bus.inbox);
  return {
    store: new JetStreamStore(bus),
    rival: new JetStreamStore(other),
    timeOutOnce(stored, meanwhile) {
      vi.spyOn(bus.inbox, 'ask').mockImplementationOnce(async (...message) => {
        if (stored) await ask(...message);
        await meanwhile?.();
        throw NatsError.errorForCode(ErrorCode.Timeout);
      });
    },
    killLeader: async () =>
      servers.kill((await bus.manager.streams.info(LOG_STREAM)).cluster!.leader!),
    async stop() {
      await Promise.all([bus.close(), other.close()]);
      await servers.stop();
    },
  };
}

async function eventStore(url?: string): Promise<Fixture> {
  const standIn = url ? undefined : await startEventStore();
  const nats = await NatsCluster.start();
  const open = async () => {
    const bus = await Bus.connect({ url: nats.url, name: 'test', replicas: 1 });
    await ensureLogStream(bus);
    return { bus, ...(await openStore(bus, url ?? standIn!.url, () => undefined)) };
  };
  const [mine, other] = [await open(), await open()];
  const { appendToStream } = EventStoreDBClient.prototype;
  return {
    store: mine.store,
    rival: other.store,
    timeOutOnce(stored, meanwhile) {
      vi.spyOn(EventStoreDBClient.prototype, 'appendToStream').mockImplementationOnce(
        async function (this: EventStoreDBClient, ...request) {
          if (stored) await appendToStream.apply(this, request);
          await meanwhile?.();
          throw new DeadlineExceededError();
        },
      );
    },
    killLeader: () => standIn!.moveLeader(),
    async stop() {
      for (const { bus, close } of [mine, other]) await Promise.all([close(), bus.close()]);
      standIn?.stop();
      await nats.stop();
    },
  };
}

function newAggregate(workspace: string = randomUUID()) {
  return { workspace, kind: 'issue', id: randomUUID() };
}

function commitOf({ workspace, kind, id }: Required<Scope>, cause = '') {
  const fields = { workspace, aggregateKind: kind, aggregateId: id, cause };
  return create(CommitSchema, { id: randomUUID(), ...fields });
}

async function append(store: CommitStore, commit: Commit, expected: number) {
  const stored = await store.append(commit, expected);
  if (stored === 'conflict') throw new Error('an unexpected conflict');
  return stored;
}

/** Follows the log up to a position. */
async function readTo(store: CommitStore, scope: Scope, last: number, after = 0) {
  const commits: StoredCommit[] = [];
  for await (const batch of follow(store, scope, after, new AbortController().signal)) {
    commits.push(...batch);
    if (batch.at(-1)!.position >= last) break;
  }
  return commits;
}

const idsOf = (commits: StoredCommit[]) => commits.map(({ commit }) => commit.id);

describe.each(ADAPTERS)('%s', (_, start, replicated) => {
  let fixture: Fixture;
  let store: CommitStore;
  let rival: CommitStore;

  beforeAll(async () => void ({ store, rival } = fixture = await start()));
  afterAll(() => fixture.stop());

  test("appends only after the aggregate's own last commit", async () => {
    const aggregate = newAggregate();
    expect([await store.last(aggregate), await store.read(aggregate, 0)]).toEqual([undefined, []]);
    const first = await append(store, commitOf(aggregate), 0);
    await append(store, commitOf(newAggregate()), 0);
    const second = await append(store, commitOf(aggregate), first.position);

    expect(await store.append(commitOf(aggregate), 0)).toBe('conflict');
    expect(await store.append(commitOf(aggregate), first.position)).toBe('conflict');
    const last = (await rival.last(aggregate))!;
    expect([last.position, last.commit]).toEqual([second.position, second.commit]);
    expect([...last.bytes]).toEqual([...second.bytes]);
    expect(await rival.head()).toEqual({ ...(await store.head()), position: second.position });
  });

  test('of rival writers exactly one wins each round, and knows it', async () => {
    const aggregate = newAggregate();
    const winners: StoredCommit[] = [];
    for (let round = 0; round < 10; round++) {
      const results = await Promise.all(
        [store, rival, store, rival].map((writer) =>
          writer.append(commitOf(aggregate), winners.at(-1)?.position ?? 0),
        ),
      );
      winners.push(...results.filter((result) => result !== 'conflict'));
      expect(winners).toHaveLength(round + 1);
    }
    expect(idsOf(await readTo(store, aggregate, winners.at(-1)!.position))).toEqual(idsOf(winners));
  });

  test('a write that succeeds and then times out is found again, even beneath a later one', async () => {
    const aggregate = newAggregate();
    const [mine, later] = [commitOf(aggregate), commitOf(aggregate)];
    fixture.timeOutOnce(true, async () =>
      append(rival, later, (await rival.last(aggregate))!.position),
    );
    const stored = await append(store, mine, 0);

    const all = await readTo(store, aggregate, (await store.last(aggregate))!.position);
    expect([idsOf(all), all[0]?.position]).toEqual([[mine.id, later.id], stored.position]);
  });

  test("a write that is lost is made again, and a rival's is never taken for it", async () => {
    const aggregate = newAggregate();
    fixture.timeOutOnce(false);
    const { position } = await append(store, commitOf(aggregate), 0);

    fixture.timeOutOnce(false, () => append(rival, commitOf(aggregate), position));
    expect(await store.append(commitOf(aggregate), position)).toBe('conflict');
  });

  test('reads a scope in order with no gap, through many batches and during appends', async () => {
    const workspace = randomUUID();
    const written: StoredCommit[] = [];
    const write = async (count: number, cause = '') => {
      const commits = Array.from({ length: count }, () => commitOf(newAggregate(workspace), cause));
      written.push(...(await Promise.all(commits.map((commit) => append(rival, commit, 0)))));
      await append(rival, commitOf(newAggregate()), 0);
    };
    for (let part = 0; part < 11; part++) await write(100);
    for (let part = 0; part < 5; part++) await write(2, 'x'.repeat(900_000));

    const read: StoredCommit[] = [];
    const reading = (async () => {
      for await (const batch of follow(store, { workspace }, 0, new AbortController().signal))
        if (read.push(...batch) >= 1_160) return;
    })();
    await write(50);
    await reading;

    written.sort((a, b) => a.position - b.position);
    expect(idsOf(read)).toEqual(idsOf(written));
    const rest = await readTo(store, { workspace }, read.at(-1)!.position, read.at(-3)!.position);
    expect(idsOf(rest)).toEqual(idsOf(written.slice(-2)));
  });

  test('hints at appends', async () => {
    const aggregate = newAggregate();
    const hinted = vi.fn();
    const stop = store.onAppend(aggregate, hinted);
    await append(store, commitOf(aggregate), 0);
    await expect.poll(() => hinted, { timeout: 60_000 }).toHaveBeenCalled();
    stop();
  });

  test('refuses a commit that is too large, and stores nothing', async () => {
    const aggregate = newAggregate();
    await expect(store.append(commitOf(aggregate, 'x'.repeat(9e6)), 0)).rejects.toMatchObject({
      code: 'over_limit',
    });
    expect(await store.last(aggregate)).toBeUndefined();
  });

  test.runIf(replicated)('loses and repeats nothing when its leader dies', async () => {
    const aggregate = newAggregate();
    const throughOutage = <Result>(attempt: () => Promise<Result>) =>
      pRetry(attempt, { retries: 50, factor: 1, shouldRetry: ({ error }) => isOutage(error) });
    const written: StoredCommit[] = [];
    let killing;
    for (let count = 0; count < 30; count++) {
      if (count === 10) killing = fixture.killLeader!();
      const commit = commitOf(aggregate);
      written.push(await throughOutage(() => append(store, commit, written.at(-1)?.position ?? 0)));
    }
    await killing;

    const read = await throughOutage(() => readTo(rival, aggregate, written.at(-1)!.position));
    expect(idsOf(read)).toEqual(idsOf(written));
  });
});
