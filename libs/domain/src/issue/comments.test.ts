import { describe, expect, test } from 'vitest';
import { issueMessages } from '../chat/issue-messages.js';
import { aChange, FAILED, INTERRUPTED } from '../scenario.test-support.js';
import { anIssue, APPROVES, NO_VERDICT, WANTS_CHANGES } from './issue-story.test-support.js';

describe('before review', () => {
  test('a specialist takes over the execution', () => {
    expect(anIssue().commented('@Frontend, yours.').running().state.live?.member).toBe('frontend');
  });

  test('once the live run has ended, with its work kept and its comment to read', () => {
    const issue = anIssue().running().commented('@frontend, yours.');
    expect(issue.state.live?.member).toBe('backend');

    issue.ends({ kind: 'done', change: aChange() });
    expect(issue.standing).toBe('todo: capacity');
    expect(issue.state).toMatchObject({
      assignee: 'frontend',
      kept: aChange(),
      comments: [{ text: '@frontend, yours.' }],
    });
  });

  test('a lead answers, and then the execution goes on', () => {
    const issue = anIssue().commented('@architect is this wise?');
    expect(issue.running().state.live).toBeUndefined();
    expect(issue.reviewed(NO_VERDICT).state.comments.at(-1)).toMatchObject({
      author: 'member:architect',
      text: 'I see.',
    });
    expect(issue.running().state.live?.member).toBe('backend');
  });

  test('an answer is no verdict, and one that is interrupted is still owed', () => {
    const issue = anIssue().commented('@architect?').reviewed(INTERRUPTED).reviewed(APPROVES);
    expect([issue.standing, issue.state.review.given]).toEqual(['todo: lease', []]);
  });

  test.each([
    ['@frontend or @deployer', 'user:dana', 'frontend'],
    ['@backend, hand it to @frontend', 'user:dana', 'frontend'],
    ['@backend go on', 'user:dana', 'backend'],
    ['@deployer here: @frontend', 'member:deployer', 'frontend'],
    ['note to @backend', 'member:backend', undefined],
    ['`@frontend` or me@frontend.dev', 'user:dana', undefined],
  ])('"%s" by %s summons %s', (text, author, member) => {
    expect(anIssue().running().commented(text, author).state.summons?.member).toBe(member);
  });

  test('a member does not overrule the person who has said who is next', () => {
    expect(
      anIssue().running().commented('@frontend').ends(FAILED, '@deployer').state.assignee,
    ).toBe('frontend');
  });

  test('a mention starts nothing that waits for a blocker or in the backlog', () => {
    expect(anIssue({}, { blockedBy: ['i-0'] }).commented('@frontend').standing).toBe(
      'todo: dependency i-0',
    );
    expect(anIssue({}, { backlog: true }).commented('@frontend').standing).toBe('backlog: backlog');
  });

  test('a specialist takes over an issue that needs help', () => {
    expect(anIssue().attempts(FAILED).attempts(FAILED).commented('@frontend').standing).toBe(
      'todo: lease',
    );
  });
});

describe('from review on', () => {
  test('a mention adds a review and replaces no stage', () => {
    const issue = anIssue().executed().commented('@frontend');
    expect([issue.standing, issue.state.assignee]).toEqual([
      'in_review: review code-reviewer',
      'backend',
    ]);
    expect(issue.reviewed().standing).toBe('in_review: review frontend');
  });

  test('it skips neither the gate nor the person for whom it is parked', () => {
    const gated = anIssue({ approvers: ['dana'] })
      .atTheGate()
      .commented('@architect');
    expect(gated.reviewed().gated().standing).toBe('in_review: approval dana');

    const parked = anIssue().executed().reviewed(FAILED).reviewed(FAILED).commented('@architect');
    expect(parked.reviewed().standing).toBe('in_review: human_review');
  });

  test('it lifts no rejection', () => {
    const issue = anIssue({ approvers: ['dana'] })
      .atTheGate()
      .rejectedBy('dana')
      .commented('@frontend');
    expect(issue.reviewed().standing).toBe('blocked: rejected dana');
  });

  test('nobody whose work is in the change is made its reviewer', () => {
    const issue = anIssue()
      .executed(aChange(), '@frontend')
      .executed()
      .commented('@backend')
      .commented('@frontend');
    expect(issue.state.review.chain).toEqual(['code-reviewer']);
  });

  test('a reviewer who addresses the executor starts the fix and no other run', () => {
    const issue = anIssue().executed().reviewed(WANTS_CHANGES, '@backend, see line 3.');
    expect(issue.running().standing).toBe('in_progress');
  });

  test.each([
    ['done', () => anIssue().atTheGate().landing()],
    ['cancelled', () => anIssue().cancelled()],
  ])('what is %s stays so', (standing, given) => {
    const issue = given().commented('@frontend');
    expect([issue.standing, issue.state.summons]).toEqual([standing, undefined]);
  });
});

describe('members who keep handing it back and forth', () => {
  const handedOn = () => anIssue().attempts(FAILED, '@frontend').attempts(FAILED, '@backend');

  test('are stopped at max_rounds, and a person is asked once', () => {
    const issue = handedOn().attempts(FAILED, '@frontend');
    expect(issue.standing).toBe('blocked: needs_help');
    expect(issue.told).toHaveLength(1);
    expect(issue.commented('@frontend', 'member:ceo').told).toEqual([]);
    expect(issue.standing).toBe('blocked: needs_help');
  });

  test('in review it is parked, and a person who sends it back gives it a fresh count', () => {
    const issue = handedOn().executed().reviewed(APPROVES, '@architect');
    expect(issue.standing).toBe('in_review: human_review');
    expect(issue.rejectedBy('dana').executed(aChange(), '@architect').standing).toBe(
      'in_review: review code-reviewer',
    );
  });
});

test('a mentioned user is notified', () => {
  const { state, last } = anIssue().commented('What does @Olga think?');
  expect(issueMessages(state, last)).toMatchObject([{ to: ['olga'] }]);
});

test('a comment is refused when it is blank or past its limit', () => {
  expect(() => anIssue().commented(' \r\n')).toThrow('needs some text');
  expect(anIssue().commented('é'.repeat(128 * 1024)).state.comments).toHaveLength(1);
  expect(() => anIssue().commented(`${'é'.repeat(128 * 1024)}.`)).toThrow(
    'comment: at most 256 KiB',
  );
});
