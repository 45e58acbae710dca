import { Status } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { applyCommit, type Decide } from '../aggregate.js';
import { anIssue } from '../issue/issue-story.test-support.js';
import { aWorkspace } from '../scenario.test-support.js';
import { workspaceAggregate, type Workspace } from '../workspace/workspace.js';
import { markReconciled, markRestored, reconcileIssue } from './restore.js';

const after = (start: Workspace, ...rules: Decide<Workspace>[]) =>
  rules.reduce((state, rule) => applyCommit(workspaceAggregate, state, state, rule(state)), start);

test.each([false, true])(
  'a restore pauses until it is reconciled, and leaves paused as it was: %s',
  (paused) => {
    const restored = after({ ...aWorkspace(), paused }, markRestored, markRestored);
    expect(restored.paused).toBe(true);
    expect(after(restored, markReconciled)).toMatchObject({ paused, restored: undefined });
  },
);

test('an issue that landed after the backup is done with that commit, and any other is left alone', () => {
  const issue = anIssue();
  expect(reconcileIssue(issue.state, undefined)).toEqual([]);
  issue.when((state) => reconcileIssue(state, 'abc'));
  expect(issue.state).toMatchObject({ status: Status.DONE, commit: 'abc' });
  expect(reconcileIssue(issue.state, 'def')).toEqual([]);
});
