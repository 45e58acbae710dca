import { expect, test } from 'vitest';
import { ThreadShare } from './thread-share.js';

function machine(most: number) {
  const time = { elapsed: 0, available: 0 };
  const share = new ThreadShare(most, () => ({ ...time }));
  const pass = (ms: number, freeCores: number) => {
    time.elapsed += ms;
    time.available += ms * freeCores;
  };
  return { share, after: (ms: number, free: number) => (pass(ms, free), share.current()), pass };
}

test('threads give way to other work, and come back when it ends', () => {
  const { after } = machine(8);
  expect([7.9, 6.1, 0.4, 15].map((free) => after(300, free))).toEqual([8, 6, 1, 8]);
});

test('a moment is too short to judge by, and what ran between jobs does not count', () => {
  const { share, after, pass } = machine(2);
  expect(after(20, 0)).toBe(2);
  pass(5000, 0);
  share.beginJob();
  expect(after(300, 2)).toBe(2);
});
