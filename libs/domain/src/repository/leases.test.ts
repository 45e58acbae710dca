import { Priority } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { anIssue } from '../issue/issue-story.test-support.js';
import type { Issue } from '../issue/issue.js';
import { aSource, aWorkspace, Story } from '../scenario.test-support.js';
import { giveBackTurn, takeTurn } from './landing-turn.js';
import { leaseObstacles, syncLeases } from './leases.js';
import { grantedBy, repositoryAggregate, type Repository } from './repository.js';

class Leases extends Story<Repository> {
  sees(...issues: Issue[]) {
    for (const issue of issues)
      this.when((state) => syncLeases(state, [{ issue, workspace: this.workspace }]));
    return this;
  }

  seesAtOnce(...issues: Issue[]) {
    const holders = issues.map((issue) => ({ issue, workspace: this.workspace }));
    return this.when((state) => syncLeases(state, holders));
  }

  get holders() {
    return this.state.held.map(({ issue }) => issue);
  }
}

const leases = (settings = {}) =>
  new Leases(repositoryAggregate, 'repository', aWorkspace(settings));
const wanting = (
  id: string,
  writePaths: string[] = [],
  { priority = Priority.NORMAL, filedAt = 0 } = {},
): Issue => ({
  ...anIssue({}, { id, writePaths, priority }).state,
  filedAt,
});
const over = (issue: Issue): Issue => ({ ...issue, lease: { ...issue.lease, stage: 'none' } });

test.each([
  [[], [], ['a']],
  [['src/**'], [], ['a']],
  [[], ['src/**'], ['a']],
  [['src/**'], ['src/a.ts'], ['a']],
  [['**/*.ts'], ['docs/**'], ['a']],
  [['src/**'], ['docs/**'], ['a', 'b']],
])('%j and then %j: %j hold a lease', (a, b, holders) => {
  expect(leases().sees(wanting('a', a), wanting('b', b)).holders).toEqual(holders);
});

describe('several issues in one decision', () => {
  const [a, b, c] = [wanting('a', ['src/**']), wanting('b', ['src/b.ts']), wanting('c', ['docs/'])];

  test('get leases that do not overlap, once each', () => {
    const story = leases().seesAtOnce(a, b, c, a);
    expect([story.holders, story.state.waiting.length]).toEqual([['a', 'c'], 1]);
  });

  test('a grant is news only while its lease is held', () => {
    const story = leases().seesAtOnce(a, b, c);
    const { last: granting } = story;
    const granted = () => grantedBy(granting, story.state).map(({ issue }) => issue);
    expect(granted()).toEqual(['a', 'c']);
    story.sees(over(a));
    expect(granted()).toEqual(['c']);
  });

  test('one that asks and is over by the end holds nothing', () => {
    expect(leases().seesAtOnce(a, b, over(a)).holders).toEqual(['b']);
  });
});

test('an exclusive source has one lease at a time', () => {
  const exclusive = leases({ sources: [aSource('api', { exclusive: true })] });
  expect(exclusive.sees(wanting('a', ['src/**']), wanting('b', ['docs/**'])).holders).toEqual([
    'a',
  ]);
});

test('two names for one repository are one', () => {
  const sources = [aSource('api'), aSource('again', { repo: '/repos/api' }), aSource('other')];
  const [api, again, other] = sources.map(
    ({ name }) => anIssue({ sources }, { source: name }).state.repository,
  );
  expect(again).toBe(api);
  expect(other).not.toBe(api);
});

test('waiters go by priority, then age', () => {
  const all = [
    wanting('first'),
    wanting('low', [], { priority: Priority.LOW, filedAt: 1 }),
    wanting('young', [], { filedAt: 3 }),
    wanting('old', [], { filedAt: 2 }),
    wanting('high', [], { priority: Priority.HIGH, filedAt: 4 }),
  ];
  const story = leases().sees(...all);
  story.times(4, () => story.sees(over(all.find(({ id }) => id === story.holders[0])!)));
  expect(story.all('leaseGranted').map(({ issue }) => issue)).toEqual([
    'first',
    'high',
    'old',
    'young',
    'low',
  ]);
});

test.each([[[]], [['src/**', 'docs/**']]])(
  'narrow leases do not starve the wide one %j',
  (paths) => {
    const [early, wide, late] = [
      wanting('early', ['src/**']),
      wanting('wide', paths),
      wanting('late', ['docs/**']),
    ];
    const story = leases().sees(early, wide, late);
    expect(story.holders).toEqual(['early']);
    expect(leaseObstacles(story.state, late)).toEqual(['wide']);
    expect(story.sees(over(early)).holders).toEqual(['wide']);
  },
);

test('a waiter that gives up lets those behind it through', () => {
  const wide = wanting('wide');
  expect(
    leases().sees(wanting('a', ['src/**']), wide, wanting('b', ['docs/**']), over(wide)).holders,
  ).toEqual(['a', 'b']);
});

test('workspaces that share a repository share its leases, and learn no names from each other', () => {
  const theirs = { ...wanting('a'), workspace: 'other' };
  const story = leases().sees(theirs, wanting('a'));
  expect(story.state.held).toMatchObject([{ workspace: 'other' }]);
  expect(leaseObstacles(story.state, wanting('a'))).toEqual(['another workspace']);
});

describe('an old look at an issue', () => {
  const first = wanting('a');
  const second: Issue = { ...first, lease: { ticket: 2, stage: 'wanted' } };

  test('does not ask twice, or free a newer lease', () => {
    expect(leases().sees(first, first).last).toEqual([]);
    expect(leases().sees(second, over(first)).state.held).toMatchObject([{ ticket: 2 }]);
  });

  test('may win a needless grant, which the next look releases', () => {
    expect(leases().sees(over(first), first).sees(over(first)).holders).toEqual([]);
  });
});

test('the landing turn goes to one worker, until it gives it back or is lost', () => {
  const story = leases().when((state) => takeTurn(state, 'one', ''));
  expect(takeTurn(story.state, 'two', '')).toEqual([]);
  expect(takeTurn(story.state, 'two', 'three')).toEqual([]);
  expect(story.when((state) => takeTurn(state, 'two', 'one')).state.lander).toBe('two');
  expect(giveBackTurn(story.state, 'one')).toEqual([]);
  expect(story.when((state) => giveBackTurn(state, 'two')).state.lander).toBe('');
});
