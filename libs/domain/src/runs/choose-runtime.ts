import { Tier, type Member, type Plain } from '@cadre/contracts';
import type { Issue } from '../issue/issue.js';
import { runtimeNamed, sourceNamed, type Workspace } from '../workspace/workspace.js';
import type { Claim } from './run-history.js';

export function isForge(workspace: Workspace, runtime: string): boolean {
  return runtimeNamed(workspace, runtime)?.kind.case === 'forge';
}

/** A member's runtime for a run that sees these sources: the Forge if one of them is local only. */
export function runtimeFor(
  workspace: Workspace,
  member: Plain<Member>,
  sources: readonly { localOnly: boolean }[],
): string {
  if (isForge(workspace, member.runtime) || !sources.some((source) => source.localOnly))
    return member.runtime;
  const { localRuntime, runtimes } = workspace.config;
  return localRuntime || (runtimes.find(({ kind }) => kind.case === 'forge')?.name ?? '');
}

/** Local first, then one escalation to the assignee's own runtime. */
export function runtimeForExecution(
  issue: Issue,
  workspace: Workspace,
  assignee: Plain<Member>,
): Pick<Claim, 'runtime' | 'localFirst' | 'escalation'> {
  const { localRuntime, maxLocalRisk, requireApprovalForLocal, premiumFallback } = workspace.config;
  const source = sourceNamed(workspace, issue.draft.source);
  const own = {
    runtime: runtimeFor(workspace, assignee, source ? [source] : []),
    localFirst: false,
    escalation: false,
  };
  if (isForge(workspace, own.runtime)) return own;
  // An escalation that was interrupted carries on; it is not a second one.
  if (issue.escalating && premiumFallback) return { ...own, escalation: !issue.escalated };
  const triesLocal =
    localRuntime !== '' &&
    !requireApprovalForLocal &&
    issue.draft.tier !== Tier.PREMIUM &&
    issue.risk.level <= maxLocalRisk;
  return triesLocal ? { runtime: localRuntime, localFirst: true, escalation: false } : own;
}

/** A small model approves wrong changes as readily as right ones, unless its team says otherwise. */
export function givesOnlyAdvice(workspace: Workspace, runtime: string): boolean {
  const kind = runtimeNamed(workspace, runtime)?.kind;
  return kind?.case === 'forge' && !kind.value.verdicts;
}
