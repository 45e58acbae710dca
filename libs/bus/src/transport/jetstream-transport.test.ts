import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { create, toBinary } from '@bufbuild/protobuf';
import { CommitSchema, RouterService, type FileIssueRequest } from '@cadre/contracts';
import { Refusal, type AggregateKind } from '@cadre/domain';
import { NatsCluster } from '@cadre/testing';
import { Controller } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { headers } from 'nats';
import { pino } from 'pino';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Bus } from '../bus.js';
import { ensureLogStream, LOG_STREAM, logSubject, WAKES_HEADER } from '../log-stream.js';
import { JetStreamTransport, PassErrorsOn } from './jetstream-transport.js';
import { Answers, ReactsTo, type Prompt } from './patterns.js';

const PATIENTLY = { timeout: 60_000 };
const { fileIssue } = RouterService.method;
let server: NatsCluster;
let bus: Bus;

beforeAll(async () => {
  server = await NatsCluster.start();
  bus = await Bus.connect({ url: server.url, name: 'test', replicas: 1 });
  await ensureLogStream(bus);
});

afterAll(async () => {
  await bus.close();
  await server.stop();
});

/** A real Nest application with one handler. */
async function serve<Input>(
  service: string,
  mark: MethodDecorator,
  handle: (input: Input) => unknown,
) {
  class Handlers {
    async handle(input: Input) {
      return handle(input);
    }
  }
  const { prototype } = Handlers;
  mark(prototype, 'handle', Object.getOwnPropertyDescriptor(prototype, 'handle')!);
  Controller()(Handlers);
  const module = {
    module: class Service {
      readonly name = service;
    },
    controllers: [Handlers],
  };

  const registry = new Registry();
  const strategy = new JetStreamTransport({
    bus,
    service,
    registry,
    logger: pino({ enabled: false }),
  });
  const app = await NestFactory.createMicroservice(module, {
    strategy,
    logger: false,
    abortOnError: false,
  });
  await app.useGlobalFilters(new PassErrorsOn()).listen();
  onTestFinished(() => strategy.close());
  return { registry, stop: () => app.close() };
}

function react(
  service: string,
  handle: (prompt: Prompt) => unknown,
  kind: AggregateKind = 'issue',
) {
  return serve(service, ReactsTo(kind), handle);
}

async function commit(id: string, wakes: string, kind = 'issue') {
  const head = headers();
  head.set(WAKES_HEADER, wakes);
  const fields = { id: randomUUID(), workspace: 'test', aggregateKind: kind, aggregateId: id };
  const bytes = toBinary(CommitSchema, create(CommitSchema, fields));
  await bus.jetStream.publish(logSubject({ workspace: 'test', kind, id }), bytes, {
    headers: head,
  });
}

async function unacknowledged(service: string) {
  const { num_ack_pending, num_pending } = await bus.manager.consumers.info(LOG_STREAM, service);
  return num_ack_pending + num_pending;
}

describe('commits', () => {
  test('one is acknowledged only after its handler, and those for others are passed over', async () => {
    const seen: string[] = [];
    let finish = () => {};
    await commit('not-mine', 'slower,other');
    await commit('mine', 'other,slow');
    await react('slow', ({ id }) => (seen.push(id), new Promise<void>((done) => (finish = done))));

    await expect.poll(() => seen, PATIENTLY).toEqual(['mine']);
    await expect.poll(() => unacknowledged('slow'), PATIENTLY).toBe(1);
    finish();
    await expect.poll(() => unacknowledged('slow'), PATIENTLY).toBe(0);
  });

  test('one whose handler throws comes again, and holds up no other', async () => {
    const handled: string[] = [];
    await react('failing', ({ id }) => {
      if (id === 'first' && handled.length === 0) throw new Error('not yet');
      handled.push(id);
    });
    await commit('first', 'failing');
    await commit('second', 'failing');

    await expect.poll(() => handled, PATIENTLY).toEqual(['second', 'first']);
  });

  test('one that keeps failing is parked and counted, and is replayed once at the next start', async () => {
    const broken = await react('parking', () => Promise.reject(new Error('a bug')));
    await commit('poison', 'parking');
    await expect.poll(() => broken.registry.metrics(), PATIENTLY).toContain('parked_total 1');
    await expect.poll(() => unacknowledged('parking'), PATIENTLY).toBe(0);
    await broken.stop();

    const handled: string[] = [];
    await (await react('parking', ({ id }) => handled.push(id))).stop();
    await (await react('parking', ({ id }) => handled.push(id))).stop();
    expect(handled).toEqual(['poison']);
  });

  test('a parked one is tried again every minute', async () => {
    const intervals = vi.spyOn(globalThis, 'setInterval');
    onTestFinished(() => intervals.mockRestore());
    const handle = vi.fn().mockRejectedValue(new Error('the disk is full'));
    const { registry } = await react('mending', handle);
    await commit('delayed', 'mending');
    await expect.poll(() => registry.metrics(), PATIENTLY).toContain('parked_total 1');

    handle.mockReset();
    const [aMinutePasses] = intervals.mock.calls.find(([, ms]) => ms === 60_000)!;
    aMinutePasses();
    await expect.poll(() => handle.mock.calls, PATIENTLY).toMatchObject([[{ id: 'delayed' }]]);
  });

  test('one that wakes a service brings those of its aggregate that did not', async () => {
    const prompts: Prompt[] = [];
    await react('informed', (prompt) => prompts.push(prompt));
    for (const id of ['story', 'other-story', 'story']) await commit(id, 'another');
    await commit('story', 'informed');

    await expect.poll(() => prompts, PATIENTLY).toHaveLength(1);
    const { position, earlier = [] } = prompts[0]!.delivered!;
    expect(earlier.map((each) => position - each.position)).toEqual([3, 1]);
  });

  test('two replicas share them, each going to one', async () => {
    const handled: string[] = [];
    await Promise.all([1, 2].map(() => react('pair', ({ id }) => handled.push(id))));
    const ids = Array.from({ length: 50 }, (_, n) => `shared-${n}`);
    await Promise.all(ids.map((id) => commit(id, 'pair')));

    await expect.poll(() => unacknowledged('pair'), PATIENTLY).toBe(0);
    expect(handled.sort()).toEqual(ids.sort());
  });

  test('a newer version of a service may react to other kinds', async () => {
    const handled: string[] = [];
    await (await react('upgraded', () => undefined)).stop();
    await react('upgraded', ({ id }) => handled.push(id), 'plan');
    await commit('a-plan', 'upgraded', 'plan');

    await expect.poll(() => handled, PATIENTLY).toEqual(['a-plan']);
  });
});

describe('requests', () => {
  const answer = (handle: (request: FileIssueRequest) => unknown) =>
    serve('router', Answers(fileIssue), handle);

  test('a reply may be empty, or larger than one message', async () => {
    await answer(({ workspace }) => ({ id: 'é'.repeat(Number(workspace)) }));
    for (const length of [0, 256 * 1024 - 2, 3_000_000]) {
      expect((await bus.call(fileIssue, { workspace: String(length) })).id.length).toBe(length);
    }
  });

  test('a refusal crosses the bus as it was, and a bug is not taken for one', async () => {
    await answer(({ workspace }) => {
      throw workspace ? new Refusal('stale_digest', 'look\nagain, Zoë') : new Error('a bug');
    });
    await expect(bus.call(fileIssue, { workspace: 'test' })).rejects.toStrictEqual(
      new Refusal('stale_digest', 'look\nagain, Zoë'),
    );
    await expect(bus.call(fileIssue, {})).rejects.toStrictEqual(new Error('a bug'));
  });

  test('a request waits for a service that is starting, but not for ever for its answer', async () => {
    const early = bus.call(fileIssue, {});
    let finish = () => {};
    await answer(({ workspace }) =>
      workspace ? new Promise<void>((done) => (finish = done)) : { id: 'started' },
    );
    expect((await early).id).toBe('started');

    await expect(
      bus.call(fileIssue, { workspace: 'slow' }, { timeoutMs: 50 }),
    ).rejects.toMatchObject({
      code: 'unavailable',
    });
    await bus.call(fileIssue, {});
    finish();
  });

  test('a request that is larger than one message is refused for good', async () => {
    await expect(bus.call(fileIssue, { workspace: 'x'.repeat(2_000_000) })).rejects.toMatchObject({
      code: 'over_limit',
    });
  });
});
