import { Autonomy } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { aMember, aTeam } from '../scenario.test-support.js';
import { reviewChain } from './chain.js';

const { LOW, MEDIUM, HIGH } = Autonomy;
const line = aTeam('ceo', 'architect', 'qa', aMember('backend', { reportsTo: 'architect' }));
const withReviewer = [...line, aMember('code-reviewer')];

const chainOf = (
  autonomy: Autonomy,
  members = withReviewer,
  { codeChanged = true, executors = ['backend'], maxReviewLevels = 3 } = {},
) =>
  reviewChain(
    { executor: executors[0]!, executors, codeChanged },
    { autonomy, members, maxReviewLevels },
  );

test.each([
  ['low', LOW, ['architect', 'ceo', 'code-reviewer'], ['architect', 'ceo'], ['architect', 'ceo']],
  ['medium', MEDIUM, ['code-reviewer'], ['architect'], ['architect']],
  ['high', HIGH, ['code-reviewer'], [], []],
  ['unset', Autonomy.UNSPECIFIED, ['code-reviewer'], ['architect'], ['architect']],
])('the row for %s autonomy', (_, autonomy, reviewerExists, onlyQaExists, noCode) => {
  expect(chainOf(autonomy)).toEqual({ members: reviewerExists, person: false });
  expect(chainOf(autonomy, line)).toEqual({ members: onlyQaExists, person: false });
  expect(chainOf(autonomy, withReviewer, { codeChanged: false })).toEqual({
    members: noCode,
    person: false,
  });
});

test('the line stops at max_levels', () => {
  expect(chainOf(LOW, line, { maxReviewLevels: 1 }).members).toEqual(['architect']);
});

test('where the executor is the only Code Reviewer, none exists', () => {
  expect(chainOf(MEDIUM, withReviewer, { executors: ['code-reviewer'] }).members).toEqual(['ceo']);
  expect(chainOf(HIGH, withReviewer, { executors: ['code-reviewer'] }).members).toEqual([]);
});

test('a second Code Reviewer reviews the first', () => {
  const members = [...withReviewer, aMember('rita', { role: 'reviewer' })];
  expect(chainOf(MEDIUM, members, { executors: ['code-reviewer'] }).members).toEqual(['rita']);
});

test('a manager whose work is in the change is passed over', () => {
  expect(chainOf(MEDIUM, line, { executors: ['backend', 'architect'] }).members).toEqual(['ceo']);
});

test('a manager who is also the Code Reviewer reviews once', () => {
  const members = aTeam('ceo', 'code-reviewer', aMember('backend', { reportsTo: 'code-reviewer' }));
  expect(chainOf(LOW, members).members.toSorted()).toEqual(['ceo', 'code-reviewer']);
});

test('a person reviews where the table asks for a manager and there is none', () => {
  expect(chainOf(MEDIUM, aTeam('backend'))).toEqual({ members: [], person: true });
  expect(chainOf(LOW, aTeam('backend', 'code-reviewer'))).toEqual({
    members: ['code-reviewer'],
    person: true,
  });
  expect(chainOf(HIGH, aTeam('backend'))).toEqual({ members: [], person: false });
});
