import {
  Reason,
  RunOutcome,
  Status,
  Verdict,
  type Decision,
  type Fact,
  type Plain,
} from '@cadre/contracts';
import { bareName } from '../actors.js';
import { decideInTurn } from '../issue/evolve.js';
import { changedPaths, waitsFor, type Issue } from '../issue/issue.js';
import { move, wait } from '../issue/moves.js';
import { endRun } from '../runs/run-history.js';
import { listed } from '../text.js';
import type { Workspace } from '../workspace/workspace.js';
import {
  approversOfChange,
  cannotDecide,
  hasApproved,
  requiredApprovers,
  speaksFor,
} from './approvers.js';

/** The rejections that stand. One is enough, whatever anyone else said. */
export function rejectionsOf(issue: Issue, workspace: Workspace): Plain<Decision>[] {
  const required = requiredApprovers(issue, workspace);
  return issue.gate.decisions.filter(
    (decision) =>
      decision.verdict === Verdict.REJECT &&
      required.some((approver) => speaksFor(decision, approver)),
  );
}

export function blockIfRejected(issue: Issue, workspace: Workspace): Fact[] {
  const rejections = rejectionsOf(issue, workspace);
  if (rejections.length === 0) return [];
  const detail = rejections
    .map(({ by, reason }) => `Rejected by ${bareName(by)}: ${reason}`)
    .join('\n');
  return [
    ...endRun(issue, RunOutcome.CANCELLED, detail),
    ...wait(issue, Reason.REJECTED, { on: rejections.map(({ by }) => bareName(by)), detail }),
  ];
}

/** Opens the gate once review is over, and lets the issue through when all have approved. */
export function operateGate(issue: Issue, workspace: Workspace): Fact[] {
  if (!waitsFor(issue, Reason.APPROVAL) || issue.live) return [];
  const opened: Fact = {
    case: 'gateOpened',
    value: {
      approvers: approversOfChange(issue, workspace),
      remindAfterMs: workspace.config.remindAfterMs,
    },
  };
  return decideInTurn(issue, issue.gate.required ? [] : [opened], (open) =>
    rejectionsOf(open, workspace).length > 0
      ? blockIfRejected(open, workspace)
      : passOrWait(open, workspace),
  );
}

function passOrWait(issue: Issue, workspace: Workspace): Fact[] {
  const pending = requiredApprovers(issue, workspace).filter(
    (approver) => !hasApproved(approver, issue.gate.decisions),
  );
  if (pending.length === 0) {
    return changedPaths(issue).length > 0 || issue.action
      ? wait(issue, Reason.LANDING)
      : [move(Status.DONE, issue.change?.summary)];
  }
  // Members go first, so that people are asked only about a change that can land.
  const member = pending.find(
    (approver) => approver.startsWith('member:') && !cannotDecide(approver, issue, workspace),
  );
  if (member) return wait(issue, Reason.APPROVAL, { on: [member] });
  const barred = pending.filter((approver) => cannotDecide(approver, issue, workspace));
  return wait(issue, Reason.APPROVAL, {
    on: pending,
    needsPerson: true,
    detail: barred.length > 0 ? `An admin decides in place of ${listed(barred)}.` : '',
  });
}

export function remindApprovers(issue: Issue, now: number): Fact[] {
  const { waiting, gate } = issue;
  const due =
    waiting?.reason === Reason.APPROVAL &&
    waiting.needsPerson &&
    gate.remindAt !== undefined &&
    now >= gate.remindAt;
  return due ? [{ case: 'approversReminded', value: { approvers: waiting.on } }] : [];
}
