import { Priority, RiskLevel, Tier } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { aChange, aDraft, aWorkspace } from '../scenario.test-support.js';
import { BY_A_PERSON, fileIssue, settleDraft } from './filing.js';
import { anIssue } from './issue-story.test-support.js';

const settled = (fields: object) => settleDraft(aDraft(fields), aWorkspace());

test('a draft gets canonical names and its defaults', () => {
  const asked = {
    title: ' Fix\r\nthe web page ',
    source: '',
    assignee: 'Frontend',
    labels: ['ui', 'ui', ' '],
    priority: 0,
    tier: 0,
  };
  expect(settled(asked)).toMatchObject({
    title: 'Fix the web page',
    source: 'web',
    assignee: 'frontend',
    labels: ['ui'],
    priority: Priority.NORMAL,
    tier: Tier.ECONOMY,
  });
});

test.each([
  ['needs a title', { title: ' \n' }],
  ['title: at most 500 characters', { title: 'x'.repeat(501) }],
  ['description: at most 256 KiB', { body: 'x'.repeat(256 * 1024 + 1) }],
  ['write paths: at most 200', { writePaths: Array<string>(201).fill('a') }],
  ['blockers: at most 200', { blockedBy: Array<string>(201).fill('i-a') }],
  ['labels, paths and check', { check: 'x'.repeat(64 * 1024 + 1) }],
  ['mobile', { source: 'mobile' }],
  ['no member "zed"', { assignee: 'zed' }],
  ['orchestrator, which executes nothing', { assignee: 'ceo' }],
  ['member:zed is not on the team', { approvers: ['member:zed'] }],
])('a draft is refused: %s', (message, fields) => {
  expect(() => settled(fields)).toThrow(message);
});

test('the limit on a title counts characters', () => {
  expect(settled({ title: '🙂'.repeat(500) }).title).toBe('🙂'.repeat(500));
});

test('it has a reporter and an assignee, and is filed once', () => {
  const { state, workspace } = anIssue({}, { source: 'web' });
  expect(state).toMatchObject({ reporter: 'user:dana', assignee: 'frontend' });
  expect(
    fileIssue(
      state,
      { ...BY_A_PERSON, draft: aDraft(), reporter: 'user:olga', requesters: ['olga'] },
      workspace,
      {},
    ),
  ).toEqual([]);
});

test('its risk follows what was really changed', () => {
  const issue = anIssue();
  expect(issue.state.risk.level).toBe(RiskLevel.LOW);
  expect(issue.executed(aChange({ paths: ['migrations/1.sql'] })).state.risk.level).toBe(
    RiskLevel.HIGH,
  );
});
