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
import type { MikroORM } from '@mikro-orm/libsql';
import { LRUCache } from 'lru-cache';
import {
  CheckpointEntity,
  DutyEntity,
  IssueEntity,
  MessageEntity,
  RunEntity,
  type DutyRow,
  type IssueRow,
  type RunRow,
} from './entities.js';
import { aggregateKey, dutyRows, issueRow, messageRows, runRows } from './rows.js';
import { epicView, isOnBoard, issueView } from './views.js';

export interface Checkpoint {
  readonly log: string;
  readonly position: number;
}

interface Touched<State> {
  readonly state: State;
  /** The first position, in this batch, at which it belongs on the board. */
  readonly position: number;
}

const CHANGING = ['status', 'assignee', 'needsPerson', 'view'];

/** The read model's one writer. It folds with the same functions that the rules decide on. */
export class Projection {
  private readonly folded = new LRUCache<string, Folded<Stamp>>({ max: 5_000 });

  constructor(
    private readonly orm: MikroORM,
    private readonly store: CommitStore,
  ) {}

  async checkpoint(): Promise<Checkpoint | undefined> {
    const [checkpoint] = await this.orm.em.findAll(CheckpointEntity, { disableIdentityMap: true });
    return checkpoint;
  }

  /** Writes the rows of these commits and the checkpoint in one transaction. */
  async apply(batch: readonly StoredCommit[], checkpoint: Checkpoint): Promise<void> {
    const issues = new Map<string, Touched<Issue>>();
    const plans = new Map<string, Touched<Plan>>();
    const sessions = new Map<string, Touched<Session>>();
    const runs: RunRow[] = [];
    for (const stored of batch) {
      const kind = stored.commit.aggregateKind;
      if (kind === 'issue')
        runs.push(...runRows(stored, await this.touch(issues, issueAggregate, stored)));
      if (kind === 'plan')
        runs.push(...runRows(stored, await this.touch(plans, planAggregate, stored, isOnBoard)));
      if (kind === 'session')
        runs.push(...runRows(stored, await this.touch(sessions, sessionAggregate, stored)));
    }

    const rows: IssueRow[] = [];
    const gone: string[] = [];
    const duties: DutyRow[] = [];
    for (const [key, { state, position }] of issues) {
      rows.push(issueRow(key, state.workspace, position, issueView(state)));
      duties.push(...dutyRows(issueAggregate, state));
    }
    for (const [key, { state, position }] of plans) {
      if (isOnBoard(state))
        rows.push(issueRow(key, state.workspace, position, epicView(state, childrenOf(state))));
      else gone.push(key);
      duties.push(...dutyRows(planAggregate, state));
    }
    for (const { state } of sessions.values()) duties.push(...dutyRows(sessionAggregate, state));
    const touched = [...issues.keys(), ...plans.keys(), ...sessions.keys()];
    const messages = batch.flatMap(({ position, commit }) => messageRows(position, commit));

    await this.orm.em.fork().transactional(async (em) => {
      for (const part of inParts(rows))
        await em
          .createQueryBuilder(IssueEntity)
          .insert(part)
          .onConflict('key')
          .merge(CHANGING)
          .execute('run');
      if (gone.length > 0) await em.nativeDelete(IssueEntity, { key: gone });
      if (touched.length > 0) await em.nativeDelete(DutyEntity, { aggregate: touched });
      for (const part of inParts(runs)) await em.insertMany(RunEntity, part);
      for (const part of inParts(duties)) await em.insertMany(DutyEntity, part);
      for (const part of inParts(messages)) await em.insertMany(MessageEntity, part);
      if (
        (await em.nativeUpdate(
          CheckpointEntity,
          { log: checkpoint.log },
          { position: checkpoint.position },
        )) === 0
      )
        await em.insert(CheckpointEntity, checkpoint);
    });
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
      known?.state.version === version - 1
        ? fold(aggregate, known, stored)
        : await replayTo(this.store, aggregate, undefined, stored);
    this.folded.set(key, next);
    const earlier = touched.get(key);
    touched.set(key, {
      state: next.state,
      position: earlier && isListed(earlier.state) ? earlier.position : stored.position,
    });
    return next.state;
  }
}

/** SQLite takes at most 500 rows in one statement of the form that the query builder writes. */
function inParts<Row>(rows: readonly Row[], size = 250): Row[][] {
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, part) =>
    rows.slice(part * size, (part + 1) * size),
  );
}
