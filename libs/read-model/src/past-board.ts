import { Status, type FindPastBoardResponse, type Plain } from '@cadre/contracts';
import type { Knex, SqlEntityManager } from '@mikro-orm/libsql';

/** More than any status. With the position it makes one number, whose maximum is the last move. */
const STATUSES = 64;

/** Where these moves leave the issues: each status's count, and the ids of its newest. */
export async function pastBoard(
  em: SqlEntityManager,
  moves: Knex.QueryBuilder,
  perStatus: number,
): Promise<Plain<FindPastBoardResponse>> {
  const knex = em.getKnex();
  const standing = moves
    .select(
      'id',
      knex.raw(
        `cast(max("position" * ${STATUSES} + "status") % ${STATUSES} as integer) as "status"`,
      ),
      knex.raw(`min(case when "status" <> ${Status.UNSPECIFIED} then "position" end) as "filed"`),
    )
    .groupBy('id');
  const rows = await em.execute<{ id: string; status: Status; count: number }[]>(
    knex.raw(
      `select "id", "status", "count" from (
         select *, row_number() over "column" as "place", cast(count(*) over "column" as integer) as "count"
         from ? as "standing" where "status" <> ${Status.UNSPECIFIED}
         window "column" as (
           partition by "status" order by "filed" desc
           rows between unbounded preceding and unbounded following
         )
       ) as "board" where "place" <= ? order by "filed" desc`,
      [standing, perStatus],
    ),
  );
  const counts = new Map(rows.map(({ status, count }) => [status, { status, count }]));
  return {
    counts: [...counts.values()].sort((a, b) => a.status - b.status),
    issues: rows.map(({ id }) => id),
  };
}
