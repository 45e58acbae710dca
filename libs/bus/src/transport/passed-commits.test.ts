import { expect, test } from 'vitest';
import { PassedCommits } from './passed-commits.js';

const positionsIn = (passed: PassedCommits, subject: string) =>
  passed.take(subject).map(({ position }) => position);

test("an aggregate's commits are given once, in order", () => {
  const passed = new PassedCommits();
  for (const position of [1, 2, 3, 4])
    passed.keep(position === 2 ? 'b' : 'a', position, Buffer.alloc(100_000));
  expect([positionsIn(passed, 'a'), positionsIn(passed, 'a')]).toEqual([[1, 3, 4], []]);
});

test('only the latest are kept, and none that is huge', () => {
  const passed = new PassedCommits();
  for (let position = 1; position <= 10_000; position++)
    passed.keep('a', position, Buffer.alloc(1_000));
  passed.keep('a', 10_001, Buffer.alloc(1_000_000));
  const kept = positionsIn(passed, 'a');
  expect(kept.at(-1)).toBe(10_000);
  expect(kept.length).toBeLessThan(600);
});
