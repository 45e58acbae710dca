import { RunOutcome } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import {
  aChange,
  aTeam,
  aWorkspace,
  FAILED,
  INTERRUPTED,
  OVER_BUDGET,
} from '../scenario.test-support.js';
import { claimExecution, finishExecution } from './execution.js';
import { anIssue, WANTS_CHANGES } from './issue-story.test-support.js';

const QUESTION = { kind: 'question', question: 'Which language?', work: aChange() } as const;

describe('the claim', () => {
  test('takes a lease, and is made once', () => {
    const issue = anIssue();
    expect(claimExecution(issue.state, issue.workspace, 'worker')).toEqual([]);
    expect(issue.running().standing).toBe('in_progress');
    expect(claimExecution(issue.state, issue.workspace, 'rival')).toEqual([]);
  });

  test('binds the run to one role and one issue', () => {
    expect(anIssue({}, {}, { parent: 'e-7' }).running().state.live).toMatchObject({
      name: 'e-7/worker i-1',
      member: 'backend',
      configVersion: 1,
    });
  });

  test('waits through a pause', () => {
    expect(
      claimExecution(anIssue().leased().state, { ...aWorkspace(), paused: true }, 'worker'),
    ).toEqual([]);
  });

  test.each([
    ['assignee', { members: aTeam('ceo') }, 'todo: no_owner'],
    ['source', { sources: [] }, 'blocked: source_broken'],
  ])('is not made when the %s has left the config', (_, settings, standing) => {
    const issue = anIssue()
      .leased()
      .when((state) => claimExecution(state, aWorkspace(settings), 'worker'));
    expect([issue.standing, issue.state.lease.stage]).toEqual([standing, 'none']);
  });

  test('the result of a run that was taken over is dropped', () => {
    const issue = anIssue().running();
    const late = {
      run: issue.state.live!.id,
      ending: { kind: 'done', change: aChange() },
    } as const;
    expect(finishExecution(issue.ends(INTERRUPTED).running().state, issue.workspace, late)).toEqual(
      [],
    );
  });
});

describe('attempts', () => {
  test('a failure is retried with its cause, up to max_attempts', () => {
    const issue = anIssue({ maxAttempts: 3 }).attempts(FAILED);
    expect(issue.state.feedback).toEqual([expect.stringContaining('the check failed')]);
    expect(issue.attempts(FAILED).standing).toBe('todo: capacity');
    expect(issue.attempts(FAILED).standing).toBe('blocked: needs_help');
    expect(issue.lastComment).toBe('Attempt 3 of 3 failed: the check failed');
  });

  test.each([
    [{ kind: 'blocked', cause: 'No access.' }, 'blocked: needs_help'],
    [{ kind: 'refused', cause: 'No sandbox.' }, 'blocked: needs_help'],
    [{ kind: 'source_broken', cause: 'Set-up fails.' }, 'blocked: source_broken'],
    [OVER_BUDGET, 'blocked: budget'],
  ] as const)('%j stops it at once, and says why', (ending, standing) => {
    const issue = anIssue().attempts(ending);
    expect([issue.standing, issue.state.lease.stage]).toEqual([standing, 'none']);
    expect(issue.told).toEqual([expect.stringContaining(ending.cause)]);
  });

  test('interruptions and questions are not charged', () => {
    const issue = anIssue()
      .times(5, (each) => each.attempts(INTERRUPTED))
      .attempts(QUESTION)
      .commented('French.');
    expect(issue.attempts(FAILED).standing).toBe('todo: capacity');
  });

  test('each round and each life has attempts of its own', () => {
    const issue = anIssue().attempts(FAILED).executed().reviewed(WANTS_CHANGES);
    expect(issue.attempts(FAILED).standing).toBe('todo: capacity');
    expect(issue.attempts(FAILED).retried().attempts(FAILED).standing).toBe('todo: capacity');
  });

  test('a run that is interrupted without end needs help, and a retry restarts it for free again', () => {
    const issue = anIssue().times(11, (each) => each.attempts(INTERRUPTED));
    expect(issue.standing).toBe('blocked: needs_help');
    expect(issue.retried().times(10, (each) => each.attempts(INTERRUPTED)).standing).toBe(
      'todo: capacity',
    );
    expect(issue.attempts(INTERRUPTED).standing).toBe('blocked: needs_help');
  });
});

test("a question keeps the work and frees the lease, and only a person's comment answers it", () => {
  const issue = anIssue().attempts(QUESTION);
  expect(issue.state).toMatchObject({ kept: QUESTION.work, lease: { stage: 'none' } });
  expect(issue.told).toEqual([expect.stringContaining('Which language?')]);
  expect(issue.commented('I wonder.', 'member:architect').standing).toBe('todo: question');
  expect(issue.commented('French.').standing).toBe('todo: lease');
});

describe('cancelling', () => {
  test('ends the run and frees the lease, once', () => {
    const issue = anIssue().running().cancelled();
    expect(issue.state).toMatchObject({
      live: undefined,
      lease: { stage: 'none' },
      runs: [{ outcome: RunOutcome.CANCELLED }],
    });
    expect(issue.told).toEqual([expect.stringContaining('Cancelled by dana')]);
    expect(issue.cancelled().last).toEqual([]);
  });

  test('keeps the diff, and a retry takes it up', () => {
    const issue = anIssue().executed().cancelled().retried();
    expect([issue.standing, issue.state.change]).toEqual(['todo: lease', aChange()]);
  });

  test('what is done is neither cancelled nor retried, and what runs is not retried', () => {
    const done = anIssue().atTheGate().landing();
    expect(() => done.cancelled()).toThrow('cadre issue undo i-1');
    expect(() => done.retried()).toThrow('only a blocked or cancelled issue');
    expect(() => anIssue().running().retried()).toThrow('only a blocked or cancelled issue');
  });
});
