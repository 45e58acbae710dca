import {
  RunOutcome,
  type Brief as BriefMessage,
  type BriefReport,
  type DelegationRefusal,
  type Fact,
  type Plain,
} from '@cadre/contracts';
import type { Duty } from '../aggregate.js';
import { clip, oneLine } from '../text.js';

export type Brief = Plain<BriefMessage>;
export type DelegateReport = Plain<BriefReport>;
export type Refused = Plain<DelegationRefusal>;

/** An issue or a brief delegates at most this often, refusals included. */
export const MAX_DELEGATIONS = 5;
const REMEMBERED_REPORTS = 20;

/** The briefs that an issue, a plan or a session has sent. */
export interface Delegation {
  /** Turns that ended in handing out briefs. */
  readonly turns: number;
  /** Their reports are still to come. */
  readonly pending: readonly Brief[];
  /** Those of `pending` that may not have reached their session yet. */
  readonly undelivered: readonly string[];
  readonly reports: readonly { readonly to: string; readonly report: DelegateReport }[];
  /** Members with a report that no run of theirs has seen. */
  readonly unread: readonly string[];
  /** Those of the last turn. */
  readonly refusals: readonly Refused[];
}

export const NO_DELEGATION: Delegation = {
  turns: 0,
  pending: [],
  undelivered: [],
  reports: [],
  unread: [],
  refusals: [],
};

export function evolveDelegation(delegation: Delegation, { case: type, value }: Fact): Delegation {
  const { pending, undelivered, unread, refusals } = delegation;
  switch (type) {
    case 'briefsSent':
      return {
        ...delegation,
        turns: delegation.turns + 1,
        pending: [...pending, ...value.briefs],
        undelivered: [...undelivered, ...value.briefs.map(({ id }) => id)],
        refusals: value.refusals,
      };
    case 'briefsDelivered':
      return { ...delegation, undelivered: undelivered.filter((id) => !value.briefs.includes(id)) };
    case 'reportReceived': {
      const { report } = value;
      const to = pending.find(({ id }) => report?.briefs.includes(id))?.from;
      if (!report || to === undefined) return delegation;
      return {
        ...delegation,
        pending: pending.filter(({ id }) => !report.briefs.includes(id)),
        undelivered: undelivered.filter((id) => !report.briefs.includes(id)),
        reports: [...delegation.reports.slice(1 - REMEMBERED_REPORTS), { to, report }],
        unread: [...unread, to],
      };
    }
    case 'runClaimed':
      return unread.includes(value.member)
        ? { ...delegation, unread: unread.filter((member) => member !== value.member) }
        : delegation;
    case 'runEnded':
      return refusals.length > 0 && value.outcome !== RunOutcome.INTERRUPTED
        ? { ...delegation, refusals: [] }
        : delegation;
    case 'issueRetried':
      return { ...delegation, turns: 0 };
    default:
      return delegation;
  }
}

export function deliveryDuties({ undelivered }: Delegation): Duty[] {
  return undelivered.length > 0 ? [{ service: 'executor' }] : [];
}

export function undeliveredBriefs({ pending, undelivered }: Delegation): Brief[] {
  return pending.filter(({ id }) => undelivered.includes(id));
}

export function markDelivered({ undelivered }: Delegation, briefs: readonly Brief[]): Fact[] {
  const ids = briefs.map(({ id }) => id).filter((id) => undelivered.includes(id));
  return ids.length > 0 ? [{ case: 'briefsDelivered', value: { briefs: ids } }] : [];
}

/** A report counts once: only while its briefs are pending. */
export function takeReport({ pending }: Delegation, report: DelegateReport): Fact[] {
  return pending.some(({ id }) => report.briefs.includes(id))
    ? [{ case: 'reportReceived', value: { report } }]
    : [];
}

/** The members whose reports this member is still owed. */
export function delegatesOf({ pending }: Delegation, member: string): string[] {
  return [...new Set(pending.filter(({ from }) => from === member).map(({ to }) => to))];
}

/** A member has the last word only once it has seen every report that it asked for. */
export function hasReportsToSee(delegation: Delegation, member: string): boolean {
  return delegation.unread.includes(member) || delegatesOf(delegation, member).length > 0;
}

/** Whether a member that has ended its turn has nothing to go on with yet. */
export function sleeps(delegation: Delegation, member: string): boolean {
  return !delegation.unread.includes(member) && delegatesOf(delegation, member).length > 0;
}

/** One line for each report and for each beneath it, for the diary. */
export function reportLines(reports: readonly DelegateReport[]): string[] {
  return reports
    .flatMap(({ from, outcome, summary, beneath }) => [
      `${from} (${outcome}): ${clip(oneLine(summary), 500)}`,
      ...beneath,
    ])
    .slice(0, 50);
}

export function reportsBeneath({ delegation }: { readonly delegation: Delegation }): string[] {
  return reportLines(delegation.reports.map(({ report }) => report));
}
