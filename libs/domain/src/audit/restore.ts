import { Reason, RunOutcome, Status, type Fact } from '@cadre/contracts';
import { decideInTurn } from '../issue/evolve.js';
import { isTerminal, type Issue } from '../issue/issue.js';
import { move, wait } from '../issue/moves.js';
import { endRun } from '../runs/run-history.js';
import type { Workspace } from '../workspace/workspace.js';

/** The world went on after the backup was made, so nothing starts until the log has caught up with it. */
export function markRestored({ paused, restored }: Workspace): Fact[] {
  return [
    { case: 'workspaceRestored', value: { wasPaused: restored?.wasPaused ?? paused } },
    { case: 'workspacePaused', value: { paused: true } },
  ];
}

export function markReconciled({ restored }: Workspace): Fact[] {
  if (!restored) return [];
  return [
    { case: 'workspaceReconciled', value: {} },
    ...(restored.wasPaused ? [] : [{ case: 'workspacePaused', value: { paused: false } } as const]),
  ];
}

/** `commit` is the one on the target branch that names this issue, if there is one. */
export function reconcileIssue(issue: Issue, commit: string | undefined): Fact[] {
  if (issue.action && !isTerminal(issue)) {
    const detail = `The action ${issue.action} may have run after the backup was made. Say in a comment what it did, or cancel it.`;
    return wait(issue, Reason.QUESTION, { status: Status.IN_REVIEW, detail });
  }
  if (commit === undefined || issue.status === Status.DONE) return [];
  const note =
    'It landed after the backup was made, so its review and approval are recorded only in its commit.';
  return decideInTurn(
    issue,
    endRun(issue, RunOutcome.CANCELLED, note),
    issue.summons ? [{ case: 'summonsSettled', value: {} }] : [],
    [{ case: 'issueLanded', value: { commit } }, move(Status.DONE, note)],
  );
}
