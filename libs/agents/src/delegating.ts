import {
  chatAggregate,
  delegatesOf,
  type DelegateReport,
  type Delegated,
  type Delegation,
  type Refused,
} from '@cadre/domain';
import type { EventLog } from '@cadre/event-log';
import type { Report } from './report.js';
import type { DelegationFacts } from './runtime-port.js';

export function delegationFacts(
  reports: readonly DelegateReport[],
  refusals: readonly Refused[],
  waitingOn: string[],
): DelegationFacts {
  return {
    ...(reports.length > 0 && {
      reports: reports.map(({ from, briefs, outcome, summary }) => ({
        from,
        for: briefs,
        outcome,
        summary,
      })),
    }),
    ...(refusals.length > 0 && {
      refusals: refusals.map(({ to, code, detail }) => ({ to, code, detail })),
    }),
    ...(waitingOn.length > 0 && { waitingOn }),
  };
}

/** What has come of a member's delegating on an issue or a plan. */
export function delegationFactsFor(member: string, delegation: Delegation): DelegationFacts {
  const reports = delegation.reports.filter(({ to }) => to === member).map(({ report }) => report);
  return delegationFacts(reports, delegation.refusals, delegatesOf(delegation, member));
}

export async function isArchived(log: EventLog, workspace: string, chat: string): Promise<boolean> {
  return (await log.find(chatAggregate, { workspace, id: chat }))?.archived ?? false;
}

export async function delegatedIn(
  { summary, delegate }: Report,
  log: EventLog,
  { workspace, chat }: { workspace: string; chat: string },
): Promise<Delegated> {
  return {
    kind: 'delegated',
    summary,
    asks: delegate ?? [],
    archived: await isArchived(log, workspace, chat),
  };
}
