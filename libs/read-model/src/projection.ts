import {
  childrenOf,
  issueAggregate,
  planAggregate,
  sessionAggregate,
  type Aggregate,
  type Issue,
  type Plan,
  type Session,
  type Stamp,
} from '@cadre/domain';
import { fold, replayTo, type CommitStore, type Folded, type StoredCommit } from '@cadre/event-log';
import { LRUCache } from 'lru-cache';
import type { DutyRow, IssueRow, MessageRow, RunRow } from './entities.js';
import { aggregateKey, dutyRows, issueRow, leaseWatchRow, messageRows, runRows } from './rows.js';
import { epicView, isOnBoard, issueView } from './views.js';

/** What a batch of commits does to the rows. */
export interface RowChanges {
  /** The aggregates whose duties are replaced. */
  readonly touched: readonly string[];
  /** Those that left the board, if only for a while. */
  readonly unlisted: readonly string[];
  readonly issues: readonly IssueRow[];
  readonly duties: readonly DutyRow[];
  readonly runs: readonly RunRow[];
  readonly messages: readonly MessageRow[];
}

interface Touched<State> {
  readonly state: State;
  /** The first position, in this batch, at which it belongs on the board. */
  readonly position: number;
  readonly wasUnlisted: boolean;
}

/** Turns commits into rows. It folds with the same functions that the rules decide on. */
export class Projection {
  private readonly folded = new LRUCache<string, Folded<Stamp>>({ max: 5_000 });

  constructor(private readonly store: CommitStore) {}

  async changesOf(batch: readonly StoredCommit[]): Promise<RowChanges> {
    const issues = new Map<string, Touched<Issue>>();
    const plans = new Map<string, Touched<Plan>>();
    const sessions = new Map<string, Touched<Session>>();
    const repositories = new Map<string, DutyRow>();
    const runs: RunRow[] = [];
    for (const stored of batch) {
      const kind = stored.commit.aggregateKind;
      if (kind === 'issue')
        runs.push(...runRows(stored, await this.touch(issues, issueAggregate, stored)));
      if (kind === 'plan')
        runs.push(...runRows(stored, await this.touch(plans, planAggregate, stored, isOnBoard)));
      if (kind === 'repository') {
        const row = leaseWatchRow(stored.commit);
        repositories.set(row.aggregate, row);
      }
      if (kind === 'session')
        runs.push(...runRows(stored, await this.touch(sessions, sessionAggregate, stored)));
    }

    const rows: IssueRow[] = [];
    const duties = [...repositories.values()];
    for (const [key, { state, position }] of issues) {
      rows.push(issueRow(key, state.workspace, position, issueView(state)));
      duties.push(...dutyRows(issueAggregate, state));
    }
    for (const [key, { state, position }] of plans) {
      if (isOnBoard(state))
        rows.push(issueRow(key, state.workspace, position, epicView(state, childrenOf(state))));
      duties.push(...dutyRows(planAggregate, state));
    }
    for (const { state } of sessions.values()) duties.push(...dutyRows(sessionAggregate, state));
    return {
      touched: [...issues.keys(), ...plans.keys(), ...sessions.keys(), ...repositories.keys()],
      unlisted: [...plans].filter(([, { wasUnlisted }]) => wasUnlisted).map(([key]) => key),
      issues: rows,
      duties,
      runs,
      messages: batch.flatMap(({ position, commit }) => messageRows(position, commit)),
    };
  }

  private async touch<State extends Stamp>(
    touched: Map<string, Touched<State>>,
    aggregate: Aggregate<State>,
    stored: StoredCommit,
    isListed: (state: State) => boolean = () => true,
  ): Promise<State> {
    const { workspace, aggregateId: id, version } = stored.commit;
    const key = aggregateKey(aggregate.kind, { workspace, id });
    const known = this.folded.get(key) as Folded<State> | undefined;
    // What is remembered may be ahead, when a transaction failed after its commits were folded.
    const next =
      (known?.state.version ?? 0) === version - 1
        ? fold(aggregate, known, stored)
        : await replayTo(this.store, aggregate, undefined, stored);
    this.folded.set(key, next);
    const earlier = touched.get(key);
    touched.set(key, {
      state: next.state,
      position: earlier && isListed(earlier.state) ? earlier.position : stored.position,
      wasUnlisted: earlier?.wasUnlisted === true || !isListed(next.state),
    });
    return next.state;
  }
}
