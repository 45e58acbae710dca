import { distinct } from '@cadre/domain';
import type { EntityMetadata } from '@mikro-orm/core';
import type { Knex, SqlEntityManager } from '@mikro-orm/libsql';
import {
  ChatEntity,
  DutyEntity,
  IssueEntity,
  MessageEntity,
  MoveEntity,
  RunEntity,
} from './entities.js';
import { FailedDeliveryEntity } from './failed-deliveries.js';
import { ADDING_UP, REPLACING_THE_STAY, StayEntity, TallyEntity } from './figures/entities.js';
import type { RowChanges } from './projection.js';
import {
  ADDING_TO_THE_COUNT,
  countChanges,
  StatusCountEntity,
  type Counted,
} from './status-counts.js';

/** Keeps a statement well below the 32,766 values that SQLite takes. */
const ROWS_AT_ONCE = 500;
const ONLY_ARCHIVING =
  'on conflict ("generation", "key") do update set "archived" = true where excluded."archived"';

/**
 * Writes one generation's rows. The statements come from the entities and their values are bound:
 * the query builder would copy each row several times, and spell every view out in hexadecimal.
 */
export async function writeRows(
  em: SqlEntityManager,
  transaction: Knex.Transaction,
  generation: number,
  changes: RowChanges,
): Promise<void> {
  const table = (entity: { name?: unknown }): EntityMetadata =>
    em.getMetadata().get(String(entity.name));

  const remove = async (
    { tableName }: EntityMetadata,
    column: string,
    keys: readonly string[],
  ): Promise<void> => {
    for (const part of inParts(keys))
      await transaction(tableName).where({ generation }).whereIn(column, part).delete();
  };

  const insert = async (
    { tableName, props }: EntityMetadata,
    rows: readonly Record<string, unknown>[],
    onConflict = '',
  ): Promise<void> => {
    const columns = props.map(({ fieldNames }) => `"${fieldNames.join()}"`).join();
    const marks = `(${props.map(() => '?').join()})`;
    for (const part of inParts(rows)) {
      await transaction.raw(
        `insert into "${tableName}" (${columns}) values ${part.map(() => marks).join()} ${onConflict}`,
        part.flatMap((row) =>
          props.map(({ name }) => (name === 'generation' ? generation : row[name])),
        ) as Knex.RawBinding[],
      );
    }
  };

  const replaced: Counted[] = [];
  for (const part of inParts(
    distinct([...changes.unlisted, ...changes.issues.map(({ key }) => key)]),
  ))
    replaced.push(
      ...(await transaction('issue')
        .where({ generation })
        .whereIn('key', part)
        .select<Counted[]>('workspace', 'status')),
    );
  await insert(
    table(StatusCountEntity),
    countChanges(replaced, changes.issues),
    ADDING_TO_THE_COUNT,
  );
  await remove(table(IssueEntity), 'key', changes.unlisted);
  await insert(table(IssueEntity), changes.issues, keepingPosition(table(IssueEntity)));
  await insert(table(MoveEntity), changes.moves);
  await insert(table(ChatEntity), changes.chats, ONLY_ARCHIVING);
  await remove(table(DutyEntity), 'aggregate', changes.touched);
  await insert(table(DutyEntity), changes.duties);
  await insert(table(RunEntity), changes.runs);
  await insert(table(TallyEntity), changes.figures.tallies, ADDING_UP);
  await insert(table(StayEntity), changes.figures.stays, REPLACING_THE_STAY);
  await remove(table(StayEntity), 'key', changes.figures.finished);
  await remove(table(FailedDeliveryEntity), 'aggregate', changes.notices);
  await insert(table(FailedDeliveryEntity), changes.failedDeliveries);
  await insert(table(MessageEntity), changes.messages);
}

/** An issue that is there already keeps its place in lists, and nothing else. */
function keepingPosition({ props }: EntityMetadata): string {
  const updates = props
    .filter(({ primary, name }) => !primary && name !== 'position')
    .flatMap(({ fieldNames }) => fieldNames)
    .map((column) => `"${column}" = excluded."${column}"`);
  return `on conflict ("generation", "key") do update set ${updates.join()}`;
}

function inParts<Row>(rows: readonly Row[]): Row[][] {
  return Array.from({ length: Math.ceil(rows.length / ROWS_AT_ONCE) }, (_, part) =>
    rows.slice(part * ROWS_AT_ONCE, (part + 1) * ROWS_AT_ONCE),
  );
}
