import { expect, test } from 'vitest';
import { chatAggregate, markHandedOut } from '../chat/chat.js';
import { anIssue } from '../issue/issue-story.test-support.js';
import { anEpic, aRequest } from '../plan/plan-story.test-support.js';
import { delegatesTo, Story } from '../scenario.test-support.js';
import { forbidsGroundwork, groundworkAdvice } from './groundwork.js';

const chat = () => new Story(chatAggregate, 'c-1');
const cancelled = (id: string) => anIssue({}, { id }).cancelled();

test.each([
  ['nothing has been handed out', false, aRequest().running(), chat()],
  [
    'its only brief was refused',
    false,
    aRequest().orchestrated(delegatesTo('zed')).running(),
    chat(),
  ],
  [
    'an earlier request in the chat handed out work',
    true,
    aRequest().running(),
    chat().when(markHandedOut),
  ],
  ['it has sent a brief', true, aRequest().orchestrated(delegatesTo('backend')), chat()],
  [
    'it reports on a plan',
    true,
    anEpic().sees(cancelled('i-1-1'), cancelled('i-1-2')).running(),
    chat(),
  ],
])('when %s, groundwork is forbidden: %s', (_, forbidden, plan, where) => {
  expect(forbidsGroundwork(plan.state, where.state)).toBe(forbidden);
});

test('a chat records the handing out once', () => {
  expect(chat().when(markHandedOut).when(markHandedOut).commits).toHaveLength(1);
});

test.each([
  [{ calls: 1 }, /^Look only/],
  [{ calls: 2 }, /^$/],
  [{ calls: 10 }, /^You have looked/],
  [{ tokens: 100_000 }, /^You have looked/],
  [{ usd: 0.5 }, /^You have looked/],
  [{ calls: 25 }, /^Stop/],
  [{ tokens: 400_000 }, /^Stop/],
  [{ usd: 2 }, /^Stop/],
])('before that the advice grows firmer with the run: %j', (figures, advice) => {
  expect(groundworkAdvice({ calls: 2, tokens: 0, usd: 0, ...figures })).toMatch(advice);
});
