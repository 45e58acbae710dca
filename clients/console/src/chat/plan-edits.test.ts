import { expect, test } from 'vitest';
import { freshKey, possibleBlockers, withoutDraft } from './plan-edits.js';

const DRAFTS = [
  { key: 'c', blockedBy: ['b'] },
  { key: 'b', blockedBy: ['a'] },
  { key: 'a', blockedBy: [] },
  { key: '5', blockedBy: [] },
];

test('what waited for a removed issue waits for its blockers', () => {
  expect(withoutDraft(DRAFTS, 'b')).toEqual([{ key: 'c', blockedBy: ['a'] }, DRAFTS[2], DRAFTS[3]]);
});

test('an issue cannot be made to wait for itself, however far round', () => {
  expect(possibleBlockers(DRAFTS, 'a').map(({ key }) => key)).toEqual(['5']);
  expect(possibleBlockers(DRAFTS, 'c').map(({ key }) => key)).toEqual(['b', 'a', '5']);
});

test('a new issue takes no key that is in use', () => {
  expect(freshKey(DRAFTS)).toBe('6');
});
