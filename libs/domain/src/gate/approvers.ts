import { RiskLevel, Verdict, type ApproverRule, type Decision, type Plain } from '@cadre/contracts';
import { asMember, asUser, isUser } from '../actors.js';
import { canonicalApprover, parseApprover } from '../config/index.js';
import { changedPaths, type Draft, type Issue } from '../issue/issue.js';
import { pathMatcher } from '../paths/index.js';
import { distinct } from '../text.js';
import { sourceNamed, type Workspace } from '../workspace/workspace.js';

export type Decider = Pick<Plain<Decision>, 'by' | 'groups' | 'inPlaceOf'>;

export function approversAtFiling(draft: Draft, workspace: Workspace): string[] {
  const source = sourceNamed(workspace, draft.source);
  const inherited = source?.replacesApprovers ? [] : workspace.config.approvers;
  return distinct(
    [...inherited, ...(source?.approvers ?? []), ...draft.approvers].map(canonicalApprover),
  );
}

/** The issue's own approvers, and those that the rules add for this change. */
export function approversOfChange(issue: Issue, { config }: Workspace): string[] {
  const applies = ({ source, paths, minRisk }: Plain<ApproverRule>): boolean =>
    !issue.action &&
    (source === '' || source === issue.draft.source) &&
    (changedPaths(issue).some(pathMatcher(paths)) ||
      (minRisk !== RiskLevel.UNSPECIFIED && issue.risk.level >= minRisk));
  const added = config.approverRules
    .filter(applies)
    .flatMap((rule) => rule.approvers.map(canonicalApprover));
  return stillRequired(issue, distinct([...issue.draft.approvers, ...added]));
}

/** The approvers as fixed when the gate opened, or as they would be if it opened now. */
export function requiredApprovers(issue: Issue, workspace: Workspace): string[] {
  return issue.gate.required
    ? stillRequired(issue, issue.gate.required)
    : approversOfChange(issue, workspace);
}

export function stillRequired({ gate }: Issue, approvers: readonly string[]): string[] {
  return approvers.filter((approver) => !gate.removed.includes(approver));
}

export function speaksFor({ by, groups, inPlaceOf }: Decider, text: string): boolean {
  if (inPlaceOf.includes(text)) return true;
  const approver = parseApprover(text);
  switch (approver.kind) {
    case 'user':
      return by === asUser(approver.name);
    case 'member':
      return by === asMember(approver.id);
    case 'group':
      return isUser(by) && groups.includes(approver.name);
  }
}

export function hasApproved(text: string, decisions: readonly Plain<Decision>[]): boolean {
  const approver = parseApprover(text);
  const approvals = decisions.filter(
    (decision) => decision.verdict === Verdict.APPROVE && speaksFor(decision, text),
  );
  return approvals.length >= (approver.kind === 'group' ? approver.count : 1);
}

/** Whether a user may not approve this work, having asked for it. They may still reject it. */
export function isBarred(
  user: string,
  { requesters }: Pick<Issue, 'requesters'>,
  { config }: Pick<Workspace, 'config'>,
): boolean {
  return !config.requesterMayApprove && requesters.includes(user);
}

/** Approvers who cannot decide for themselves, so that an admin does it in their place. */
export function cannotDecide(text: string, issue: Issue, workspace: Workspace): boolean {
  const approver = parseApprover(text);
  if (approver.kind === 'user') return isBarred(approver.name, issue, workspace);
  return (
    approver.kind === 'member' &&
    [...issue.executors, ...issue.gate.abstained].includes(approver.id)
  );
}
