import {
  nameOf,
  namesOf,
  RunKind,
  RunOutcome,
  Status,
  type Commit,
  type Plain,
  type Usage,
} from '@cadre/contracts';
import { CADRE, isFinished, isTerminal, isUser, usageOf, type RunHistory } from '@cadre/domain';
import { aggregateKey } from '../rows.js';
import type { StayRow, TallyRow } from './entities.js';
import type { TimedIssue } from './timed-issue.js';

/** What is counted, with the labels of each. A span's last label is its bucket, or `ms` for its sum. */
export const FIGURES = {
  issues: ['status', 'reason', 'needs_person'],
  stay: ['status', 'reason', 'needs_person', 'le'],
  lead: ['le'],
  filed: [],
  ended: ['status'],
  rework: ['cause'],
  runs: ['kind', 'runtime', 'outcome'],
  unpriced: ['kind', 'runtime'],
  tokens: ['kind', 'runtime'],
  microdollars: ['kind', 'runtime'],
} as const;

export type FigureName = keyof typeof FIGURES;
type Series = FigureName | `${FigureName} ${string}`;

/** From a second to a week. Rows hold these, so a change needs a rebuild. */
export const SPAN_SECONDS = [1, 5, 15, 60, 300, 900, 1800, 3600, 14_400, 43_200, 86_400, 604_800];

export const REWORK_CAUSES = ['member', 'person', 'landing', 'retry', 'revert'] as const;

const MOST_USD_A_RUN = 100_000;

export interface FigureChanges {
  /** What to add to each. */
  readonly tallies: readonly TallyRow[];
  readonly stays: readonly StayRow[];
  /** The issues that have no stay any more. */
  readonly finished: readonly string[];
}

/** What one batch adds to the totals. It is written with the checkpoint, so each commit counts once. */
export class Tally {
  private readonly sums = new Map<Series, number>();
  private readonly stays = new Map<string, StayRow | 'finished'>();

  get changes(): FigureChanges {
    const stays = [...this.stays];
    return {
      tallies: [...this.sums].map(([series, value]) => ({ series, value })),
      stays: stays.flatMap(([, stay]) => (stay === 'finished' ? [] : stay)),
      finished: stays.flatMap(([key, stay]) => (stay === 'finished' ? key : [])),
    };
  }

  /** Takes a commit with the state that it leads to. */
  countIssue(commit: Commit, issue: TimedIssue): void {
    for (const { kind: fact } of commit.events) {
      if (fact.case === 'issueFiled') this.add('filed');
      if (fact.case === 'issueReturned') this.rework(causeOfReturn(fact.value.by));
      if (fact.case === 'issueRetried') this.rework('retry');
      if (fact.case === 'issueLanded' && issue.reverts) this.rework('revert');
    }
    this.countMove(issue);
  }

  countRuns(commit: Commit, { runs }: RunHistory): void {
    for (const { kind: fact } of commit.events) {
      const run = fact.case === 'runEnded' && runs.findLast(({ id }) => id === fact.value.id);
      if (!run) continue;
      const labels = runLabels(nameOf(RunKind, run.kind), run.runtime);
      this.spend(labels, usageOf([run]));
      this.add(`runs ${labels} ${nameOf(RunOutcome, run.outcome)}`);
    }
  }

  /** A runtime's totals begin at zero, so that Prometheus sees its first run as growth. */
  countConfig(commit: Commit): void {
    for (const { kind: fact } of commit.events) {
      if (fact.case !== 'workspaceConfigured') continue;
      for (const { name } of fact.value.config?.runtimes ?? [])
        for (const kind of namesOf(RunKind)) this.spend(runLabels(kind, name), usageOf([]));
    }
  }

  private spend(labels: string, { tokens = 0, costUsd = 0, unpricedRuns }: Plain<Usage>): void {
    this.add(`tokens ${labels}`, tokens);
    this.add(`microdollars ${labels}`, microdollars(costUsd));
    this.add(`unpriced ${labels}`, unpricedRuns);
  }

  private countMove(issue: TimedIssue): void {
    if (issue.move?.version !== issue.version) return;
    const { from, to } = issue.move;
    if (from === to) return;
    if (from) {
      this.add(`issues ${from.stage}`, -1);
      this.span(`stay ${from.stage}`, to.since - from.since);
    }
    const series: Series = `issues ${to.stage}`;
    this.add(series);
    if (isTerminal(issue)) this.add(`ended ${nameOf(Status, issue.status)}`);
    if (issue.status === Status.DONE) this.span('lead', to.since - issue.filedAt);
    const key = aggregateKey('issue', issue);
    this.stays.set(key, isFinished(issue) ? 'finished' : { key, series, since: to.since });
  }

  private rework(cause: (typeof REWORK_CAUSES)[number]): void {
    this.add(`rework ${cause}`);
  }

  private span(series: Series, ms: number): void {
    this.add(`${series} ${SPAN_SECONDS.find((bound) => ms <= bound * 1_000) ?? Infinity}`);
    // Two writers' clocks can disagree.
    this.add(`${series} ms`, Math.max(ms, 0));
  }

  private add(series: Series, amount = 1): void {
    this.sums.set(series, (this.sums.get(series) ?? 0) + amount);
  }
}

function runLabels(kind: string, runtime: string): string {
  return `${kind} ${encodeURIComponent(runtime)}`;
}

function causeOfReturn(by: string): 'member' | 'person' | 'landing' {
  if (by === CADRE) return 'landing';
  return isUser(by) ? 'person' : 'member';
}

/** An agent names its own cost, and one absurd figure must not overflow the total for good. */
function microdollars(usd: number): number {
  return usd > 0 ? Math.round(Math.min(usd, MOST_USD_A_RUN) * 1e6) : 0;
}
