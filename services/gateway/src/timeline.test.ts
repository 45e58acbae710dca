import { create } from '@bufbuild/protobuf';
import { CommitSchema, type ListEventsRequest } from '@cadre/contracts';
import type { CommitStore, StoredCommit } from '@cadre/event-log';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { logTimeline, pageOf, storyTimeline, type Timeline } from './timeline.js';

const commit = create(CommitSchema);

/** A workspace's commits at these positions, of which a read gives `batch`. */
function logOf(positions: number[], batch: number, bytes = new Uint8Array(1)) {
  const commits: StoredCommit[] = positions.map((position) => ({ position, commit, bytes }));
  const store = {
    reads: 0,
    async read(_: unknown, after: number) {
      store.reads++;
      return commits.filter(({ position }) => position > after).slice(0, batch);
    },
  };
  return { commits, store, timeline: logTimeline(store as unknown as CommitStore, {}) };
}

/** Pages from one end to the other, as a client does. */
async function walk(timeline: Timeline, way: 'after' | 'before', pageSize: number, now: number) {
  const pages: number[][] = [];
  let from: ListEventsRequest['from'] =
    way === 'after' ? { case: way, value: 0n } : { case: undefined };
  for (;;) {
    const { entries, firstPosition, lastPosition } = await pageOf(
      timeline,
      { from, pageSize },
      now,
    );
    pages.push(entries.map(({ position }) => Number(position)));
    const edge = entries.at(way === 'after' ? -1 : 0)?.position ?? 0n;
    if (edge === (way === 'after' ? lastPosition : firstPosition))
      return way === 'after' ? pages : pages.reverse();
    from = { case: way, value: edge };
  }
}

test('either way, pages give every commit once, whatever the gaps', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 100_000 })), {
        maxLength: 40,
        size: 'max',
      }),
      fc.record({
        batch: fc.integer({ min: 1, max: 8 }),
        size: fc.integer({ min: 1, max: 12 }),
        idle: fc.nat(10_000),
      }),
      async (gaps, { batch, size, idle }) => {
        let last = 0;
        const positions = gaps.map((gap) => (last += gap));
        const { commits, timeline } = logOf(positions, batch);
        for (const each of [timeline, storyTimeline(commits)])
          for (const way of ['after', 'before'] as const) {
            const pages = await walk(each, way, size, last + idle);
            expect(pages.flat()).toEqual(positions);
            expect(pages.every(({ length }) => length <= size)).toBe(true);
          }
      },
    ),
    { seed: 1, numRuns: 60 },
  ));

test('a busy workspace that has long been idle takes few reads', async () => {
  const { store, timeline } = logOf(
    Array.from({ length: 100_000 }, (_, at) => at + 1),
    1_000,
  );
  expect((await timeline.upTo(100_000_000, 100)).map(({ position }) => position).at(0)).toBe(
    99_901,
  );
  expect(store.reads).toBeLessThan(80);
});

test('where a timeline begins is read once, as soon as it has begun', async () => {
  const { commits, store, timeline } = logOf([], 10);
  expect(await timeline.first()).toBe(0);
  commits.push({ position: 7, commit, bytes: new Uint8Array(1) });
  expect([await timeline.first(), await timeline.first(), store.reads]).toEqual([7, 7, 2]);
});

test('a page ends before it outgrows a gRPC reply', async () => {
  const { timeline } = logOf([1, 2, 3, 4, 5], 100, new Uint8Array(1_500_000));
  expect(await walk(timeline, 'after', 100, 5)).toEqual([[1, 2], [3, 4], [5]]);
  expect(await walk(timeline, 'before', 100, 5)).toEqual([[1], [2, 3], [4, 5]]);
});
