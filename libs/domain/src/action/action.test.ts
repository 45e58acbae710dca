import { Verdict } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { reconcileIssue } from '../audit/restore.js';
import { issueAggregate } from '../issue/aggregate.js';
import { BY_A_PERSON } from '../issue/filing.js';
import { IssueStory } from '../issue/issue-story.test-support.js';
import { aDraft, aWorkspace, DEPLOY } from '../scenario.test-support.js';
import {
  approvedAction,
  fileAction,
  finishAction,
  intendAction,
  type ActionResult,
} from './action.js';

function asked(approvers = ['olga']) {
  const workspace = aWorkspace({ approvers: ['dana'] });
  const filing = {
    ...BY_A_PERSON,
    draft: aDraft({ approvers }),
    reporter: 'member:deployer',
    requesters: ['dana'],
    action: 'deploy',
  };
  return new IssueStory(issueAggregate, 'i-1', workspace)
    .when((issue) => fileAction(issue, filing, workspace, String))
    .gated();
}
const started = () =>
  asked()
    .approvedBy('olga')
    .when((issue) => intendAction(issue, 'tip'));
const ended = (kind: ActionResult['kind']) =>
  started().when((issue) => finishAction(issue, { kind, text: 'So it went.' }));

test('it waits for its own approvers, who see the command and its secrets', () => {
  const action = asked();
  expect(action.standing).toBe('in_review: approval olga');
  expect(action.state.change?.summary).toMatch(/\.\/deploy\.sh[^]*DEPLOY_KEY/);
  expect(intendAction(action.state, 'tip')).toEqual([]);
  expect(intendAction(action.rejectedBy('olga').state, 'tip')).toEqual([]);
});

test('after a restore it waits for a person, since it may have run', () => {
  const action = asked()
    .approvedBy('olga')
    .when((issue) => reconcileIssue(issue, undefined));
  expect(action.standing).toBe('in_review: question');
  expect(intendAction(action.state, 'tip')).toEqual([]);
});

test('the member who asks cannot approve it, and no mention starts a run on it', () => {
  expect(asked(['member:deployer']).reviewing().state.live).toBeUndefined();
  expect(asked().commented('@backend').commented('@architect').reviewing().state.runs).toEqual([]);
});

test.each([
  { command: './other.sh' },
  { secrets: ['DEPLOY_KEY', 'MORE'] },
  { network: ['example.com'] },
  { source: 'web' },
])('the approval does not cover a later edit: %j', (edit) => {
  const { state, workspace } = asked().approvedBy('olga');
  expect(approvedAction(state, workspace)).toEqual(DEPLOY);
  expect(approvedAction(state, aWorkspace({ actions: [{ ...DEPLOY, ...edit }] }))).toBeUndefined();
});

test('a rejection points to a cancel, since a retry would ask for the same thing', () => {
  const action = asked().rejectedBy('olga');
  expect(action.told).toEqual([expect.stringContaining('Next: cadre issue cancel i-1')]);
  expect(action.retried().gated().standing).toBe('blocked: rejected olga');
});

test('it starts once, and is done when it succeeds', () => {
  expect(intendAction(started().state, 'newer')).toEqual([]);
  expect(ended('succeeded').standing).toBe('done');
});

test('a failure is not retried by itself, and a retry needs its approvals again', () => {
  const action = ended('failed');
  expect([action.standing, issueAggregate.duties!(action.state)]).toEqual([
    'blocked: needs_help',
    [],
  ]);
  expect(action.retried().gated().standing).toBe('in_review: approval olga');
  expect(action.state.review.given).toMatchObject([{ verdict: Verdict.SKIPPED }]);
});

describe('an unknown outcome', () => {
  test('waits for a person to say what happened', () => {
    const action = ended('unknown').commented('It worked, I guess.', 'member:deployer');
    expect([action.standing, issueAggregate.duties!(action.state)]).toEqual([
      'in_review: question',
      [],
    ]);
    expect(action.commented('It is live.').standing).toBe('done');
    expect(action.state.note).toContain('It is live.');
  });

  test('takes no more decisions, which could run it a second time', () => {
    expect(() => ended('unknown').rejectedBy('olga')).toThrow('started already');
    expect(() => ended('unknown').approvedBy('olga')).toThrow('started already');
  });
});
