import { nameOf, Status } from '@cadre/contracts';
import {
  childrenOf,
  epicStanding,
  issueAggregate,
  messageAggregate,
  planAggregate,
  sessionAggregate,
  type Aggregate,
  type Plan,
  type PostedMessage,
  type RunHistory,
  type Session,
  type Stamp,
} from '@cadre/domain';
import { fold, replayTo, type CommitStore, type Folded, type StoredCommit } from '@cadre/event-log';
import { epicView, isOnBoard, issueView } from '@cadre/views';
import { LRUCache } from 'lru-cache';
import type { ChatRow, DutyRow, IssueRow, MessageRow, MoveRow, RunRow } from './entities.js';
import { concernsSinks, failedDeliveryRows, type FailedDeliveryRow } from './failed-deliveries.js';
import { Tally, type FigureChanges } from './figures/tally.js';
import { timedIssueAggregate, type TimedIssue } from './figures/timed-issue.js';
import {
  aggregateKey,
  chatRows,
  dutyRows,
  issueRow,
  leaseWatchRow,
  messageRows,
  moveRow,
  runRows,
} from './rows.js';

/** What a batch of commits does to the rows. */
export interface RowChanges {
  /** The aggregates whose duties are replaced. */
  readonly touched: readonly string[];
  /** Those that left the board, if only for a while. */
  readonly unlisted: readonly string[];
  readonly issues: readonly IssueRow[];
  readonly moves: readonly MoveRow[];
  readonly chats: readonly ChatRow[];
  readonly duties: readonly DutyRow[];
  readonly runs: readonly RunRow[];
  readonly figures: FigureChanges;
  /** The messages whose failed deliveries are replaced. */
  readonly notices: readonly string[];
  readonly failedDeliveries: readonly FailedDeliveryRow[];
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
    const issues = new Map<string, Touched<TimedIssue>>();
    const plans = new Map<string, Touched<Plan>>();
    const sessions = new Map<string, Touched<Session>>();
    const repositories = new Map<string, DutyRow>();
    const notices = new Map<string, Touched<PostedMessage>>();
    const runs: RunRow[] = [];
    const moves: MoveRow[] = [];
    const tally = new Tally();
    const noteRuns = (stored: StoredCommit, history: RunHistory): void => {
      runs.push(...runRows(stored, history));
      tally.countRuns(stored.commit, history);
    };
    for (const stored of batch) {
      const kind = stored.commit.aggregateKind;
      if (kind === 'issue') {
        const issue = await this.touch(issues, timedIssueAggregate, stored);
        tally.countIssue(stored.commit, issue);
        noteRuns(stored, issue);
        if (hasNewStatus(issue)) moves.push(moveRow(stored, issue.status));
      }
      if (kind === 'plan') {
        const plan = await this.touch(plans, planAggregate, stored, isOnBoard);
        noteRuns(stored, plan);
        moves.push(moveRow(stored, statusOnBoard(plan)));
      }
      if (kind === 'workspace') tally.countConfig(stored.commit);
      if (kind === 'repository') {
        const row = leaseWatchRow(stored.commit);
        repositories.set(row.aggregate, row);
      }
      if (kind === 'session')
        noteRuns(stored, await this.touch(sessions, sessionAggregate, stored));
      if (concernsSinks(stored.commit)) await this.touch(notices, messageAggregate, stored);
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
    for (const { state } of notices.values()) duties.push(...dutyRows(messageAggregate, state));
    return {
      touched: [issues, plans, sessions, repositories, notices].flatMap((each) => [...each.keys()]),
      unlisted: [...plans].filter(([, { wasUnlisted }]) => wasUnlisted).map(([key]) => key),
      issues: rows,
      moves,
      chats: chatRows(batch),
      duties,
      runs,
      figures: tally.changes,
      notices: [...notices.keys()],
      failedDeliveries: [...notices].flatMap(([key, { state }]) => failedDeliveryRows(key, state)),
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

function hasNewStatus({ version, move, status }: TimedIssue): boolean {
  if (version === 1) return true;
  return move?.version === version && !move.from?.stage.startsWith(nameOf(Status, status));
}

function statusOnBoard(plan: Plan): Status {
  return isOnBoard(plan) ? epicStanding(plan, childrenOf(plan)).status : Status.UNSPECIFIED;
}
