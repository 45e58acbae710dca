import { Priority, Status } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { aTeam, aWorkspace } from '../scenario.test-support.js';
import { anIssue, type IssueStory } from './issue-story.test-support.js';
import { hold, prioritise } from './ordering.js';
import { findOwner, followBlockers, takeLease } from './routing.js';
import { dropBlocker, start } from './steering.js';

const { DONE, BLOCKED, CANCELLED, IN_REVIEW, TODO } = Status;
const dependant = () => anIssue({}, { blockedBy: ['i-a', 'i-b'] });
const seeing = (issue: IssueStory, a: Status, b = TODO) =>
  issue.when((state) =>
    followBlockers(state, [
      { id: 'i-a', status: a },
      { id: 'i-b', status: b },
    ]),
  );

describe('dependencies', () => {
  test.each([
    [IN_REVIEW, TODO, 'todo: dependency i-a i-b'],
    [DONE, IN_REVIEW, 'todo: dependency i-b'],
    [DONE, DONE, 'todo: lease'],
    [BLOCKED, DONE, 'blocked: blocker_failed i-a'],
    [TODO, CANCELLED, 'blocked: blocker_failed i-b'],
  ])('blockers in the states %i and %i leave it %s', (a, b, standing) => {
    expect(seeing(dependant(), a, b).standing).toBe(standing);
  });

  test('it returns when the blocker is retried, and a second look changes nothing', () => {
    const issue = seeing(seeing(dependant(), BLOCKED), TODO);
    expect(issue.standing).toBe('todo: dependency i-a i-b');
    expect(seeing(issue, TODO).last).toEqual([]);
  });

  test('it returns when a user drops the link', () => {
    const issue = seeing(dependant(), CANCELLED, DONE).when((state) => dropBlocker(state, 'i-a'));
    expect([issue.standing, issue.state.draft.blockedBy]).toEqual(['todo: lease', ['i-b']]);
    expect(() => dropBlocker(issue.state, 'i-a')).toThrow('does not wait for i-a');
  });

  test('its own retry points to the blocker', () => {
    expect(() => seeing(dependant(), BLOCKED).retried()).toThrow('retry i-a instead');
  });

  test('a cancelled dependant is not released', () => {
    expect(seeing(dependant().cancelled(), DONE, DONE).standing).toBe('cancelled');
  });
});

describe('an issue that a member files for itself', () => {
  const shared = () => anIssue({}, { blockedBy: ['i-a'] }, { shares: 'i-a' });

  test.each([
    [IN_REVIEW, 'todo: dependency i-a'],
    [DONE, 'done'],
    [CANCELLED, 'cancelled'],
    [BLOCKED, 'blocked: blocker_failed i-a'],
  ])('starts no run, and with the work in hand in state %i is %s', (status, standing) => {
    const issue = seeing(shared(), status).running();
    expect([issue.standing, issue.state.runs]).toEqual([standing, []]);
  });

  test('leaves no answer running or owed once it has ended', () => {
    const issue = seeing(shared().commented('@architect').reviewing().commented('@frontend'), DONE);
    expect(issue.state).toMatchObject({ status: DONE, live: undefined, summons: undefined });
  });
});

test('an issue with no owner says whom to hire, once, and goes on after the hire', () => {
  const issue = anIssue({ members: aTeam('ceo', 'code-reviewer') });
  issue.when((state) => findOwner(state, issue.workspace, {}));
  expect(issue.told).toEqual([expect.stringContaining('cadre team hire backend')]);
  expect(findOwner(issue.state, issue.workspace, {})).toEqual([]);

  issue.when((state) => findOwner(state, aWorkspace(), {}));
  expect([issue.standing, issue.state.assignee]).toEqual(['todo: lease', 'backend']);
});

describe('holding and ordering', () => {
  test('a held issue gives up its lease and waits to be started', () => {
    const issue = anIssue().leased().when(hold);
    expect([issue.running().standing, issue.state.lease.stage]).toEqual([
      'backlog: backlog',
      'none',
    ]);
    expect(issue.when(start).standing).toBe('todo: lease');
  });

  test('only what waits to run is held, and only the backlog is started', () => {
    expect(() => anIssue().running().when(hold)).toThrow('only an issue that waits to run');
    expect(() => anIssue().when(start)).toThrow('only an issue in the backlog');
  });

  test('a new priority asks for the lease afresh, so the grant of the old request is not taken', () => {
    const issue = anIssue().when((state) => prioritise(state, Priority.HIGH));
    expect(takeLease(issue.state, 1)).toEqual([]);
    expect(issue.when((state) => takeLease(state, 2)).standing).toBe('todo: capacity');
  });
});
