import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { CommitStore, StoredCommit } from '@cadre/event-log';
import type { Knex } from '@mikro-orm/libsql';
import type { Database } from './database.js';
import { CheckpointEntity, ROW_ENTITIES, type Checkpoint } from './entities.js';
import { Projection } from './projection.js';
import { countAfresh } from './status-counts.js';
import { writeRows } from './write-rows.js';

/** As part of a query, so that it sees one whole generation however it overlaps with a rebuild. */
export const GENERATION_IN_USE = '(select min("generation") from "checkpoint")';

const SWEPT_AT_ONCE = 2_000;

/** Every change to the database. Each says what it expects to find, so replicas can race safely. */
export class Generations {
  private readonly projection: Projection;
  private written?: Checkpoint | undefined;

  constructor(
    private readonly database: Database,
    private readonly store: CommitStore,
  ) {
    this.projection = new Projection(store);
  }

  /** The one in use, and then the one that a rebuild fills. */
  checkpoints(): Promise<Checkpoint[]> {
    return this.database.em.findAll(CheckpointEntity, {
      orderBy: { generation: 'asc' },
      disableIdentityMap: true,
    });
  }

  /** Adds an empty generation, if it is not there yet and follows the one in use. */
  async begin(generation: number, log: string): Promise<void> {
    await this.database.em.execute(
      `insert into "checkpoint" ("generation", "log", "position", "last_commit")
       select ?, ?, 0, '' where coalesce(${GENERATION_IN_USE}, 0) = ? on conflict do nothing`,
      [generation, log, generation - 1],
    );
  }

  /** Writes the next commits' rows with their checkpoint. Undefined if `from` is out of date. */
  async advance(
    from: Checkpoint,
    batch: readonly StoredCommit[],
    within?: Knex.Transaction,
  ): Promise<Checkpoint | undefined> {
    const last = batch.at(-1);
    if (!last) return from;
    const changes = await this.projection.changesOf(batch);
    const { generation, log, position } = from;
    const work = async (transaction: Knex.Transaction): Promise<Checkpoint | undefined> => {
      const moved = await transaction('checkpoint')
        .where({ generation, log, position })
        .update({ position: last.position, last_commit: last.commit.id });
      if (moved === 0) return undefined;
      // Whoever wrote last may be the version before an upgrade, and an error in a total never heals.
      if (from !== this.written) await countAfresh(transaction, generation);
      await writeRows(this.database.em, transaction, generation, changes);
      return { generation, log, position: last.position, lastCommit: last.commit.id };
    };
    return (this.written = await (within ? work(within) : this.write(work)));
  }

  /**
   * Puts a generation into use, unless another writer moves it. The old one is held still for the
   * last few commits: under load its writer would otherwise always be a step ahead.
   */
  async putIntoUse(next: Checkpoint, { evenIfBehind = false } = {}): Promise<void> {
    await this.write(async (transaction) => {
      const [old] = await transaction('checkpoint')
        .where({ generation: next.generation - 1 })
        .forUpdate()
        .select<{ position: number | string }[]>('position');
      let reached: Checkpoint | undefined = next;
      while (!evenIfBehind && reached.position < Number(old?.position ?? 0)) {
        const batch = await this.store.read({}, reached.position);
        reached = await this.advance(reached, batch, transaction);
        if (!reached || batch.length === 0) return;
      }
      const { generation, log, position } = reached;
      await transaction('checkpoint')
        .where({ generation: generation - 1 })
        .whereExists(transaction('checkpoint').where({ generation, log, position }))
        .delete();
    });
  }

  /** Throws away a generation that was never put into use. */
  async discard({ generation, log, position }: Checkpoint): Promise<void> {
    await this.write(async (transaction) => {
      const found = await transaction('checkpoint')
        .where({ generation, log, position })
        .whereRaw(`"generation" > ${GENERATION_IN_USE}`)
        .delete();
      if (found === 0) return;
      for (const table of this.tables) await transaction(table).where({ generation }).delete();
    });
  }

  /** Deletes the rows of retired generations: a few at a time, where queries would have to wait. */
  async sweep(): Promise<void> {
    const { em, takesTurns } = this.database;
    for (const table of this.tables) {
      const retired = `from "${table}" where "generation" < ${GENERATION_IN_USE}`;
      const statement = takesTurns
        ? `delete from "${table}" where rowid in (select rowid ${retired} limit ${SWEPT_AT_ONCE})`
        : `delete ${retired}`;
      while ((await em.execute<{ affectedRows: number }>(statement, [], 'run')).affectedRows > 0)
        await yieldToOthers();
    }
  }

  private get tables(): string[] {
    const metadata = this.database.em.getMetadata();
    return ROW_ENTITIES.map(({ meta }) => metadata.get(meta.className).tableName);
  }

  private write<Result>(work: (transaction: Knex.Transaction) => Promise<Result>): Promise<Result> {
    return this.database.em.getKnex().transaction(async (transaction) => {
      for (const statement of this.database.beforeWriting) await transaction.raw(statement);
      return work(transaction);
    });
  }
}
