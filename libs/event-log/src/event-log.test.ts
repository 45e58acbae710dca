import { randomUUID } from 'node:crypto';
import { Bus, ensureLogStream } from '@cadre/bus';
import type { Fact } from '@cadre/contracts';
import { Refusal, type Aggregate, type Stamp } from '@cadre/domain';
import { NatsCluster } from '@cadre/testing';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { EventLog } from './event-log.js';
import { shortId } from './ids.js';
import { JetStreamStore } from './jetstream-store.js';
import { KeyValueSnapshots, type Snapshots } from './snapshots.js';

interface Notes extends Stamp {
  readonly lines: readonly string[];
}

const notes: Aggregate<Notes> = {
  kind: 'issue',
  initial: (stamp) => ({ ...stamp, lines: [] }),
  evolve: (state, fact) =>
    fact.case === 'commentAdded' ? { ...state, lines: [...state.lines, fact.value.text] } : state,
};
const say = (text: string): Fact[] => [
  { case: 'commentAdded', value: { author: '', text, mentionedUsers: [] } },
];
const count = ({ lines }: Notes) => say(String(lines.length));
const CAUSE = { cause: 'test' };
const newRef = () => ({ workspace: 'test', id: randomUUID() });

let server: NatsCluster;
let bus: Bus;
let snapshots: Snapshots;

/** A process of its own, with nothing cached. */
function newLog(options: { snapshots?: Snapshots } = {}) {
  const store = new JetStreamStore(bus);
  return new EventLog({ store, snapshots, service: 'test', now: Date.now, ...options });
}

beforeAll(async () => {
  server = await NatsCluster.start();
  bus = await Bus.connect({ url: server.url, name: 'test', replicas: 1 });
  await ensureLogStream(bus);
  snapshots = await KeyValueSnapshots.open(bus);
});

afterAll(async () => {
  await bus.close();
  await server.stop();
});

describe('deciding', () => {
  test('rival writers each decide on all that came before', async () => {
    const ref = newRef();
    const writers = [newLog(), newLog(), newLog()];
    await Promise.all(
      Array.from({ length: 30 }, (_, n) => writers[n % 3]!.ensure(notes, ref, CAUSE, count)),
    );
    const { lines } = await newLog().load(notes, ref);
    expect(lines).toEqual(Array.from({ length: 30 }, (_, n) => String(n)));
  });

  test('neither a refusal nor a no-op rests on a stale state', async () => {
    const [log, rival, ref] = [newLog(), newLog(), newRef()];
    await log.ensure(notes, ref, CAUSE, count);
    await rival.change(notes, ref, CAUSE, count);
    await log.change(notes, ref, CAUSE, ({ lines }) => (lines.length < 2 ? [] : say('acted')));
    await rival.change(notes, ref, CAUSE, count);
    const { lines } = await log.change(notes, ref, CAUSE, ({ lines }) => {
      if (lines.length < 4) throw new Refusal('wrong_state', 'too early');
      return say('allowed');
    });
    expect(lines).toEqual(['0', '1', 'acted', '3', 'allowed']);
  });

  test.each(['*', '>', 'a.b', 'a b', ''])(
    'the id %j names nothing, and takes no commit',
    async (id) => {
      const [log, ref] = [newLog(), { workspace: 'test', id }];
      await log.ensure(notes, newRef(), CAUSE, count);
      await expect(log.change(notes, ref, CAUSE, count)).rejects.toMatchObject({
        code: 'not_found',
      });
      await expect(log.ensure(notes, ref, CAUSE, count)).rejects.toMatchObject({ code: 'invalid' });
    },
  );
});

describe('idempotency keys', () => {
  test('a repeated command takes effect once, in any process and after other commits', async () => {
    const [ref, keyed] = [newRef(), { ...CAUSE, idempotencyKey: 'key' }];
    await Promise.all([1, 2, 3].map(() => newLog().ensure(notes, ref, keyed, () => say('once'))));
    await newLog().change(notes, ref, CAUSE, count);
    const { lines } = await newLog().change(notes, ref, keyed, () => say('twice'));
    expect(lines).toEqual(['once', '1']);
  });

  test('a key always begins the same aggregate, also when its short id belongs to another', async () => {
    const place = { workspace: 'test', prefix: 'i' };
    const taken = { workspace: 'test', id: shortId('i', '0:clash') };
    await newLog().ensure(notes, taken, CAUSE, () => say('theirs'));
    const begin = () =>
      newLog().begin(notes, place, { ...CAUSE, idempotencyKey: 'clash' }, () => say('mine'));

    const begun = [...(await Promise.all([begin(), begin()])), await begin()];
    expect(begun).toMatchObject(Array(3).fill({ id: shortId('i', '1:clash'), lines: ['mine'] }));
    expect((await newLog().load(notes, taken)).lines).toEqual(['theirs']);
  });

  test('beginning with no fact is a bug, not an endless search for an id', async () => {
    const place = { workspace: 'test', prefix: 'i' };
    await expect(newLog().begin(notes, place, CAUSE, () => [])).rejects.toThrow('no fact');
  });
});

describe('loading', () => {
  test('a prompt sees its own commit and all before it, and never less than is known', async () => {
    const [writer, reader, ref] = [newLog(), newLog(), newRef()];
    const write = async () => {
      await writer.ensure(notes, ref, CAUSE, count);
      return { ...ref, delivered: await writer.store.last({ ...ref, kind: 'issue' }) };
    };
    const [first, second] = [await write(), await write(), await write()];
    expect((await reader.asOf(notes, second!)).lines).toEqual(['0', '1']);
    expect((await reader.asOf(notes, first!)).lines).toEqual(['0', '1']);
    expect((await reader.load(notes, first!)).lines).toEqual(['0', '1', '2']);
  });

  test.each([
    { earlier: [1, 2, 3], reads: 0 },
    { earlier: [1, 3], reads: 1 },
    { earlier: [2, 1, 2, 3], reads: 1 },
    { earlier: [1, 2, 3, 5], reads: 0 },
  ])('a prompt that brings the commits $earlier costs $reads reads', async ({ earlier, reads }) => {
    const [writer, reader, ref] = [newLog(), newLog(), newRef()];
    for (let n = 0; n < 5; n++) await writer.ensure(notes, ref, CAUSE, count);
    const all = await writer.store.read({ ...ref, kind: 'issue' }, 0);
    const read = vi.spyOn(reader.store, 'read');

    const delivered = Object.assign(all[3]!, { earlier: earlier.map((n) => all[n - 1]!) });
    expect((await reader.asOf(notes, { ...ref, delivered })).lines).toEqual(['0', '1', '2', '3']);
    expect(read).toHaveBeenCalledTimes(reads);
  });

  test('a load never shares a read that began before it', async () => {
    const [writer, reader, ref] = [newLog(), newLog(), newRef()];
    await writer.ensure(notes, ref, CAUSE, count);
    const old = await reader.store.last({ ...ref, kind: 'issue' });
    let answer!: () => void;
    const slow = new Promise<typeof old>((resolve) => (answer = () => resolve(old)));
    const last = vi.spyOn(reader.store, 'last').mockReturnValueOnce(slow);

    const early = reader.load(notes, ref);
    await expect.poll(() => last).toHaveBeenCalled();
    await writer.change(notes, ref, CAUSE, count);
    const late = [reader.load(notes, ref), reader.load(notes, ref)];
    answer();
    expect((await Promise.all([early, ...late])).map(({ version }) => version)).toEqual([1, 2, 2]);
    expect(last).toHaveBeenCalledTimes(2);
  });

  test('a commit that does not continue the hash chain is named', async () => {
    const [log, ref] = [newLog(), newRef()];
    await log.ensure(notes, ref, CAUSE, count);
    const { commit, position } = (await log.store.last({ ...ref, kind: 'issue' }))!;
    const forged = { ...commit, id: randomUUID(), version: 2, previousHash: 'f'.repeat(64) };
    await log.store.append(forged, position);

    for (const reader of [log, newLog()]) {
      await expect(reader.load(notes, ref)).rejects.toThrow(`breaks at position ${position + 1}`);
    }
  });

  test('a long history loads from its snapshot with its keys, and the same without one', async () => {
    const [writer, ref] = [newLog(), newRef()];
    const keyed = { ...CAUSE, idempotencyKey: 'first' };
    let written = await writer.ensure(notes, ref, keyed, count);
    while (written.version < 405) written = await writer.change(notes, ref, CAUSE, count);

    const evolve = vi.fn(notes.evolve);
    expect(await newLog().change({ ...notes, evolve }, ref, keyed, count)).toEqual(written);
    expect(evolve).toHaveBeenCalledTimes(5);

    const none = { get: async () => undefined, put: async () => undefined };
    expect(await newLog({ snapshots: none }).load(notes, ref)).toEqual(written);
  });
});
