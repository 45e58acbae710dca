import { Autonomy, Verdict } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { anIssue, APPROVES, NO_VERDICT, WANTS_CHANGES } from '../issue/issue-story.test-support.js';
import {
  aChange,
  aMember,
  aTeam,
  aWorkspace,
  FAILED,
  INTERRUPTED,
  OVER_BUDGET,
  type Settings,
} from '../scenario.test-support.js';
import { claimReview, finishReview } from './review-runs.js';

const parked = (settings: Settings = {}) =>
  anIssue(settings).times(3, (issue) => issue.executed().reviewed(WANTS_CHANGES));

describe('the chain', () => {
  test('each hand-off mentions who is next, and the gate comes last', () => {
    const issue = anIssue({ autonomy: Autonomy.LOW }).executed();
    expect(issue.standing).toBe('in_review: review ceo');
    expect(issue.lastComment).toBe('@ceo, please review the work of backend.');

    expect(issue.reviewed().standing).toBe('in_review: review code-reviewer');
    expect(issue.lastComment).toContain('@code-reviewer');
    expect(issue.state.summons).toBeUndefined();

    expect(issue.reviewed().standing).toBe('in_review: approval');
  });

  test('a stage that nobody fills is recorded as skipped', () => {
    const issue = anIssue({ autonomy: Autonomy.HIGH }).executed(aChange({ paths: [] }));
    expect(issue.state.review.given).toMatchObject([{ verdict: Verdict.SKIPPED }]);
    expect(issue.standing).toBe('in_review: approval');
  });

  test('with no manager, a person reviews', () => {
    expect(anIssue({ members: aTeam('backend') }).executed().standing).toBe(
      'in_review: human_review',
    );
  });

  test('a new change voids the verdicts on the old one', () => {
    const issue = anIssue({ autonomy: Autonomy.LOW })
      .executed()
      .reviewed()
      .reviewed(WANTS_CHANGES)
      .executed();
    expect(issue.standing).toBe('in_review: review ceo');
    expect(issue.state.review.given).toEqual([]);
  });

  test('a verdict that comes after a cancel is dropped', () => {
    const issue = anIssue().executed().reviewing();
    const run = issue.state.live!.id;
    expect(
      finishReview(issue.cancelled().state, issue.workspace, { run, ending: APPROVES }),
    ).toEqual([]);
  });

  test('a pause starts no review', () => {
    expect(
      claimReview(anIssue().executed().state, { ...aWorkspace(), paused: true }, 'worker'),
    ).toEqual([]);
  });

  test('a reviewer who has left the team gives way to a person', () => {
    const smaller = aWorkspace({ members: aTeam('ceo', 'backend') });
    const issue = anIssue()
      .executed()
      .when((state) => claimReview(state, smaller, 'worker'));
    expect(issue.standing).toBe('in_review: human_review');
  });
});

describe('rounds', () => {
  test('a request for changes returns the issue, with its lease, and tells the chat', () => {
    const issue = anIssue().executed().reviewed(WANTS_CHANGES);
    expect(issue.standing).toBe('todo: capacity');
    expect(issue.state.feedback).toEqual(['From code-reviewer: Add a test.']);
    expect(issue.told).toEqual([expect.stringContaining('a fix is under way')]);
  });

  test('after max_rounds returns, the next one parks it and frees the lease', () => {
    const issue = parked();
    expect(issue.all('issueReturned')).toHaveLength(2);
    expect(issue.standing).toBe('in_review: human_review');
    expect(issue.lastComment).toMatch(/max_rounds.*Add a test/);
    expect(issue.state.lease.stage).toBe('none');
  });

  test("a user's approval sends it on to the gate", () => {
    expect(parked({ approvers: ['olga'] }).approvedBy('dana').standing).toBe(
      'in_review: approval olga',
    );
  });

  test('one decision counts for review and gate where the user is an approver', () => {
    expect(parked({ approvers: ['dana'] }).approvedBy('dana').standing).toBe('in_review: landing');
  });

  test("a user's rejection sends it back with the guidance and fresh rounds", () => {
    const issue = parked().rejectedBy('dana', 'Use the helper.');
    expect(issue.standing).toBe('todo: lease');
    expect(issue.state.feedback).toEqual(['From dana: Use the helper.']);
    expect(issue.times(2, () => issue.executed().reviewed(WANTS_CHANGES)).standing).toBe(
      'todo: capacity',
    );
  });

  test("an approver's rejection of a parked change stands if the same change comes back", () => {
    const issue = parked({ approvers: ['dana'] }).rejectedBy('dana');
    expect(issue.atTheGate().standing).toBe('blocked: rejected dana');
  });
});

describe('silence never approves', () => {
  test.each([NO_VERDICT, FAILED])(
    'a review that is $kind with no verdict gets one reminder, then parks',
    (silence) => {
      const issue = anIssue().executed().reviewed(silence);
      expect(issue.standing).toBe('in_review: review code-reviewer');
      expect(issue.lastComment).toContain('no verdict');
      expect(issue.reviewed(silence).standing).toBe('in_review: human_review');
    },
  );

  test('each reviewer has a reminder of its own', () => {
    const issue = anIssue({ autonomy: Autonomy.LOW })
      .executed()
      .reviewed(NO_VERDICT)
      .reviewed()
      .reviewed(NO_VERDICT);
    expect(issue.standing).toBe('in_review: review code-reviewer');
  });

  test('an interruption is not silence', () => {
    const issue = anIssue()
      .executed()
      .times(3, (each) => each.reviewed(INTERRUPTED));
    expect(issue.all('reviewerReminded')).toEqual([]);
    expect(issue.standing).toBe('in_review: review code-reviewer');
  });

  test('a review over budget goes to a person', () => {
    expect(anIssue().executed().reviewed(OVER_BUDGET).standing).toBe('in_review: human_review');
  });

  test("a reviewer's question waits for its answer, and then the review goes on", () => {
    const issue = anIssue().executed().reviewed({ kind: 'question', question: 'Is that wanted?' });
    expect(issue.standing).toBe('in_review: question');
    expect(issue.commented('Yes.').standing).toBe('in_review: review code-reviewer');
  });
});

describe('a review on the Forge', () => {
  const on = (runtime: string) => ({
    members: aTeam('ceo', 'backend', aMember('code-reviewer', { runtime })),
  });

  test.each([APPROVES, WANTS_CHANGES])('is advice, whatever it says: $summary', (judgement) => {
    const issue = anIssue(on('forge')).executed().reviewed(judgement);
    expect(issue.standing).toBe('in_review: human_review');
    expect(issue.state.review.given).toMatchObject([{ advice: true }]);
    expect(issue.state.rounds).toBe(0);
  });

  test("still needs a person after a later reviewer's approval", () => {
    const members = aTeam(aMember('ceo', { runtime: 'forge' }), 'backend', 'code-reviewer');
    const issue = anIssue({ members, autonomy: Autonomy.LOW }).executed().reviewed().reviewed();
    expect(issue.standing).toBe('in_review: human_review');
  });

  test('is a verdict with `verdicts: true`', () => {
    expect(anIssue(on('judge')).executed().reviewed().standing).toBe('in_review: approval');
  });
});
