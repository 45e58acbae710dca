import { Reason, Status } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { aChange, aTeam, delegatesTo, FAILED, OVER_BUDGET } from '../scenario.test-support.js';
import { issueAggregate } from './aggregate.js';
import { anIssue } from './issue-story.test-support.js';
import { nextCommand } from './next-command.js';
import { findOwner, followBlockers } from './routing.js';

const dependant = () => anIssue({}, { blockedBy: ['i-0'] });
const gated = (approver: string) => anIssue({ approvers: [approver] }).atTheGate();
const unowned = anIssue({ members: aTeam('ceo') });
const GUIDED = 'issue retry i-1 --guidance "TEXT"';

// prettier-ignore
test.each([
  ['backlog: backlog',                     'a person',   'issue start i-1',            anIssue({}, { backlog: true })],
  ['todo: dependency i-0',                 'a blocker',  'issue show i-0',             dependant()],
  ['todo: lease',                          'a blocker',  'issue wait i-1',             anIssue()],
  ['todo: capacity',                       'executor',   'issue wait i-1',             anIssue().leased()],
  ['todo: delegate deployer',              'executor',   'team sessions',              anIssue().attempts(delegatesTo('deployer'))],
  ['todo: question',                       'a person',   'issue comment i-1 "ANSWER"', anIssue().attempts({ kind: 'question', question: '?', work: aChange() })],
  ['todo: no_owner backend',               'a person',   'team hire backend',          unowned.when((issue) => findOwner(issue, unowned.workspace, {}))],
  ['in_review: review code-reviewer',      'reviewer',   'issue wait i-1',             anIssue().executed()],
  ['in_review: human_review',              'a person',   'approve i-1',                anIssue({ members: aTeam('backend') }).executed()],
  ['in_review: approval',                  'approval',   'issue wait i-1',             anIssue().executed().reviewed()],
  ['in_review: approval member:architect', 'reviewer',   'issue wait i-1',             gated('member:architect')],
  ['in_review: approval dana',             'a person',   'approve i-1',                gated('dana')],
  ['in_review: landing',                   'integrator', 'issue wait i-1',             anIssue().atTheGate()],
  ['blocked: rejected dana',               'a person',   GUIDED,                       gated('dana').rejectedBy('dana')],
  ['blocked: blocker_failed i-0',          'a person',   'issue retry i-0',            dependant().when((issue) => followBlockers(issue, [{ id: 'i-0', status: Status.BLOCKED }]))],
  ['blocked: needs_help',                  'a person',   GUIDED,                       anIssue().attempts(FAILED).attempts(FAILED)],
  ['blocked: budget',                      'a person',   'issue retry i-1',            anIssue().attempts(OVER_BUDGET)],
  ['blocked: source_broken',               'a person',   'issue retry i-1',            anIssue().attempts({ kind: 'source_broken', cause: 'No.' })],
  ['blocked: landing_refused',             'a person',   'issue retry i-1',            anIssue().atTheGate().landing({ kind: 'refused', cause: 'No.' })],
])('%s is the move of %s', (standing, whose, command, issue) => {
  const { state } = issue;
  const dueNow = issueAggregate.duties!(state).find(({ from }) => from === undefined)?.service;

  expect(issue.standing).toBe(standing);
  expect(dueNow ?? (state.waiting?.needsPerson ? 'a person' : 'a blocker')).toBe(whose);
  expect(nextCommand('i-1', state)).toBe(`cadre ${command}`);
  expect(issue.told).toEqual(whose === 'a person' ? [expect.stringContaining(`Next: cadre ${command}`)] : []);
});

test.each([
  [Reason.PLAN_APPROVAL, 'cadre plan accept e-1'],
  [Reason.PAUSED, 'cadre resume'],
  [Reason.RATE_LIMITED, 'cadre resume'],
])('reason %i, which comes from outside the issue, leads to %s', (reason, command) => {
  const waiting = { reason, on: [], detail: '', needsPerson: true };
  expect(nextCommand('e-1', { status: Status.TODO, waiting })).toBe(command);
});

test('what runs or is over has no next command', () => {
  for (const { state } of [
    anIssue().running(),
    anIssue().cancelled(),
    anIssue().atTheGate().landing(),
  ])
    expect(nextCommand('i-1', state)).toBe('');
});
