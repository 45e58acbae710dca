import { MessageKind, PlanStage, RunOutcome } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { anIssue, NO_VERDICT, type IssueStory } from '../issue/issue-story.test-support.js';
import { wakePlan } from '../plan/orchestration.js';
import { aRequest, replies, type PlanStory } from '../plan/plan-story.test-support.js';
import { aChange, delegatesTo } from '../scenario.test-support.js';
import { reportOn } from './delegation.test-support.js';
import { wakeIssue } from './issue-delegation.js';

const waiting = (...members: string[]) =>
  anIssue().attempts({ ...delegatesTo(...members), work: aChange() });
const sent = (story: IssueStory | PlanStory, index = 0) =>
  story.all('briefsSent').flatMap(({ briefs }) => briefs)[index];
const woken = (issue: IssueStory, index = 0, archived = false) =>
  issue.when((state) =>
    wakeIssue(state, reportOn(sent(issue, index), ['qa (done): Tested.']), archived),
  );

describe('an executor that delegates', () => {
  test('holds no lease or run, and its work is kept and goes with the brief', () => {
    const issue = waiting('deployer');
    expect(issue.standing).toBe('todo: delegate deployer');
    expect(issue.state).toMatchObject({
      live: undefined,
      lease: { stage: 'none' },
      kept: aChange(),
      attempts: 0,
    });
    expect(sent(issue)).toMatchObject({ work: aChange(), anchor: { issue: 'i-1', chat: 'c-1' } });
  });

  test('is woken by a report, and not again by its second delivery', () => {
    const issue = woken(waiting('deployer'));
    expect(issue.standing).toBe('todo: lease');
    expect(woken(issue).last).toEqual([]);
  });

  test('is woken by each report, and has the last word only when it has seen them all', () => {
    const issue = woken(waiting('deployer', 'frontend')).executed();
    expect(issue.standing).toBe('todo: delegate frontend');
    expect(woken(issue, 1).executed().standing).toBe('in_review: review code-reviewer');
  });

  test('runs again for a report that came during its run', () => {
    const issue = woken(woken(waiting('deployer', 'frontend')).running(), 1);
    expect(issue.ends({ kind: 'done', change: aChange() }).standing).toBe('todo: capacity');
  });

  test('goes on at once with a refusal', () => {
    const issue = waiting('zed');
    expect(issue.standing).toBe('todo: capacity');
    expect(issue.running().state.delegation.refusals).toMatchObject([{ code: 'unknown_member' }]);
  });

  test('may do so five times, refusals included, and five more after a retry', () => {
    const issue = anIssue().times(4, (each) => each.attempts(delegatesTo('zed')));
    woken(issue.attempts(delegatesTo('deployer'))).attempts(delegatesTo('deployer'));
    expect([issue.standing, issue.state.delegation.pending]).toEqual(['blocked: needs_help', []]);
    expect(issue.retried().attempts(delegatesTo('deployer')).standing).toBe(
      'todo: delegate deployer',
    );
  });

  test('has failed if it names no brief and waits for none', () => {
    expect(waiting().state.runs).toMatchObject([{ outcome: RunOutcome.FAILED }]);
  });

  test('is not woken into a cancelled issue or an archived chat', () => {
    expect(woken(waiting('deployer').cancelled()).state).toMatchObject({
      waiting: undefined,
      summons: undefined,
    });
    expect(woken(waiting('deployer'), 0, true).standing).toBe('blocked: needs_help');
  });

  test('writes the one diary entry, from all the reports beneath it', () => {
    const issue = woken(waiting('deployer')).atTheGate().landing();
    expect(issue.told.at(-1)).toMatch(
      /Added it\.\n\nDelegated:\n- deployer \(done\): It is live\.\n- qa \(done\): Tested\.$/,
    );
    expect(anIssue({}, {}, { parent: 'i-0' }).atTheGate().landing().told).toEqual([
      expect.stringContaining('is done'),
    ]);
  });
});

test('a reviewer that delegates is woken to finish its review', () => {
  const issue = anIssue().executed().reviewed(delegatesTo('deployer'));
  expect([issue.standing, issue.state.lease.stage]).toEqual([
    'in_review: delegate deployer',
    'none',
  ]);
  expect(woken(issue).standing).toBe('in_review: review code-reviewer');
});

test('of two members who asked the same delegate on one issue, a report wakes the one that it is for', () => {
  const issue = woken(
    waiting('deployer').commented('@architect?').reviewed(delegatesTo('deployer')),
    1,
  );
  expect([issue.standing, issue.state.summons?.member]).toEqual([
    'todo: delegate deployer',
    'architect',
  ]);
  expect(woken(issue.reviewed(NO_VERDICT)).standing).toBe('todo: lease');
});

describe('an orchestrator that delegates', () => {
  const asked = () => aRequest().orchestrated(delegatesTo('deployer'));
  const answered = (plan: PlanStory, archived = false) =>
    plan.when((state) => wakePlan(state, reportOn(sent(plan)), archived));

  test('sleeps until the report, and its answer goes in the diary', () => {
    const plan = asked();
    expect(plan.running().state.live).toBeUndefined();
    expect(answered(plan).orchestrated(replies('Deployed.')).messages).toMatchObject([
      { kind: MessageKind.REPLY },
      { kind: MessageKind.DIARY, text: expect.stringContaining('deployer (done)') },
    ]);
  });

  test('is not woken into an archived chat', () => {
    expect(answered(asked(), true).running().state.runs).toHaveLength(1);
  });

  test('may do so five times', () => {
    const plan = aRequest().times(5, (each) => each.orchestrated(delegatesTo('zed')));
    expect(plan.state.stage).toBe(PlanStage.PLANNING);
    expect(plan.orchestrated(delegatesTo('zed')).messages).toMatchObject([
      { text: expect.stringContaining('needs help') },
    ]);
  });
});
