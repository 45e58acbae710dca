import { defineEntity, type InferEntity } from '@mikro-orm/core';
import type { Knex } from '@mikro-orm/libsql';

/** How many rows of `issue` have each status, so that the whole board's counts read none of them. */
export const StatusCountEntity = defineEntity({
  name: 'StatusCount',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    workspace: p.text().primary(),
    status: p.integer().primary().autoincrement(false),
    count: p.integer(),
  }),
});

type StatusCountRow = Omit<InferEntity<typeof StatusCountEntity>, 'generation'>;
export type Counted = Pick<StatusCountRow, 'workspace' | 'status'>;

export const ADDING_TO_THE_COUNT = `on conflict ("generation", "workspace", "status")
  do update set "count" = "status_count"."count" + excluded."count"`;

/** What to add to the counts when some rows give way to others. */
export function countChanges(gone: readonly Counted[], come: readonly Counted[]): StatusCountRow[] {
  const changes = new Map<string, StatusCountRow>();
  const add = ({ workspace, status }: Counted, amount: number): void => {
    const key = `${workspace} ${status}`;
    changes.set(key, { workspace, status, count: (changes.get(key)?.count ?? 0) + amount });
  };
  for (const row of gone) add(row, -1);
  for (const row of come) add(row, 1);
  return [...changes.values()].filter(({ count }) => count !== 0);
}

export async function countAfresh(
  transaction: Knex.Transaction,
  generation: number,
): Promise<void> {
  await transaction('status_count').where({ generation }).delete();
  await transaction.raw(
    `insert into "status_count" ("generation", "workspace", "status", "count")
     select "generation", "workspace", "status", count(*) from "issue"
     where "generation" = ? group by "generation", "workspace", "status"`,
    [generation],
  );
}
