import { issueAggregate } from '@cadre/domain';
import { fold, timeOf } from '@cadre/event-log';
import { MemoryStore, recordFacts, recordIssue } from '@cadre/testing';
import { beforeAll, expect, test, vi } from 'vitest';
import type { Moment } from './moment.js';
import { statesAt } from './past-states.js';

const ISSUES = 700;
const store = new MemoryStore();
const read = vi.spyOn(store, 'read');

beforeAll(async () => {
  const log = store.writer();
  const comment = { case: 'commentAdded', value: { author: 'user:ann', text: 'Late.' } } as const;
  for (let n = 0; n < ISSUES; n++) {
    await recordIssue(log, { id: `i-${n}`, until: n % 10 === 0 ? 'approval' : 'filed' });
    // Ever older issues, which in the end are no longer held.
    if (n % 5 === 0) await recordFacts(log, issueAggregate, { id: `i-${n / 5}` }, [comment]);
  }
  store.batchSize = 40;
});

function foldedAllAtOnce({ position, time }: Moment) {
  const issues = new Map();
  for (const stored of store.memory.commits) {
    const id = stored.commit.aggregateId;
    if (stored.position <= position && timeOf(stored.commit) <= time)
      issues.set(id, fold(issueAggregate, issues.get(id), stored));
  }
  return [...issues.values()];
}

test.each([
  { position: 0, time: Infinity },
  { position: 803, time: Infinity },
  { position: Infinity, time: 1_001_000 },
  { position: Infinity, time: Infinity },
])('every issue comes oldest first, as it stood at $position and $time', async (moment) => {
  const states = [];
  for await (const state of statesAt(store, issueAggregate, 'w', moment)) states.push(state);
  expect(states).toEqual(foldedAllAtOnce(moment));
});

test('the oldest issue comes before the log has been read through', async () => {
  read.mockClear();
  const now = { position: Infinity, time: Infinity };
  const { value } = await statesAt(store, issueAggregate, 'w', now).next();
  expect(value).toEqual(foldedAllAtOnce(now)[0]);
  const furthest = Math.max(...read.mock.calls.map(([, after]) => after));
  expect(furthest).toBeLessThan(store.memory.commits.length / 2);
});
