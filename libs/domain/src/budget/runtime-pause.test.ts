import { expect, test } from 'vitest';
import { Story } from '../scenario.test-support.js';
import { workspaceAggregate } from '../workspace/workspace.js';
import { pauseOf, pauseRuntime, resetTime, setPaused, workspaceMessages } from './runtime-pause.js';

const MINUTE = 60_000;
const limit = { runtime: 'premium', untilMs: 1_000, cause: 'rate limit', chat: 'c-1' };
const limited = () =>
  new Story(workspaceAggregate, 'config').when((state) => pauseRuntime(state, limit, 0));

test('a rate limit pauses that runtime alone, until its reset', () => {
  const { state } = limited();
  expect([
    pauseOf(state, 'premium', 999),
    pauseOf(state, 'premium', 1_000),
    pauseOf(state, 'forge', 0),
  ]).toEqual([limit, undefined, undefined]);
});

test('the runs that meet one limit lead to one notice, and a later limit to another', () => {
  const story = limited().when((state) => pauseRuntime(state, limit, 500));
  const notices = () => workspaceMessages(story.state, story.commits.flat());
  expect(notices()).toMatchObject([{ chat: 'c-1', text: expect.stringContaining('rate limit') }]);
  story.when((state) => pauseRuntime(state, { ...limit, untilMs: 3_000 }, 2_000));
  expect(notices()).toHaveLength(2);
});

test('resume lifts it, and pause does not', () => {
  expect(limited().when((state) => setPaused(state, true)).state).toMatchObject({
    paused: true,
    pausedRuntimes: [limit],
  });
  const resumed = limited().when((state) => setPaused(state, false));
  expect([resumed.state.pausedRuntimes, setPaused(resumed.state, false)]).toEqual([[], []]);
});

test.each([
  ['the reset that is named', 5 * MINUTE, 0, 5 * MINUTE],
  ['a moment, where that is past', -1, 0, 1_000],
  ['a week at most', Infinity, 0, 7 * 24 * 60 * MINUTE],
  ['a minute, where none is named', undefined, 0, MINUTE],
  ['longer each time', undefined, 2, 4 * MINUTE],
  ['up to an hour', undefined, 30, 60 * MINUTE],
])('a pause lasts: %s', (_, named, failures, until) => {
  expect(resetTime(0, named, failures)).toBe(until);
});
