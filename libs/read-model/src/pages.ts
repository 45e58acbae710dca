import { Refusal } from '@cadre/domain';
import type { Knex, SqlEntityManager } from '@mikro-orm/libsql';

export const DEFAULT_PAGE = 100;
export const LARGEST_PAGE = 1_000;
/** gRPC clients refuse a reply of over 4 MiB, unless they are told otherwise. */
export const PAGE_BYTES = 3 * 1024 * 1024;

export interface Paging {
  readonly pageSize: number;
  readonly pageToken: string;
}

export interface Page<Item> {
  readonly items: Item[];
  readonly nextPageToken: string;
}

/** Rows in the order of their positions. */
export interface Listing {
  /** Rows among which a position names one. */
  readonly rows: Knex.QueryBuilder;
  /** Those of them to list, as parts that an index can each give in order. */
  readonly parts: readonly Knex.QueryBuilder[];
  /** The columns whose bytes, one after the other, are an item. */
  readonly columns: readonly string[];
  readonly order: 'asc' | 'desc';
}

export function sizeOfPage(asked: number): number {
  return Math.min(asked || DEFAULT_PAGE, LARGEST_PAGE);
}

export function enforcePageToken(token: string): void {
  if (!/^\d{0,15}$/.test(token)) throw new Refusal('invalid', 'that is not a page token');
}

/** One more row than the page holds, which shows whether another page follows. */
export function nextRows(
  rows: Knex.QueryBuilder,
  order: Listing['order'],
  { pageSize, pageToken }: Paging,
): Knex.QueryBuilder {
  enforcePageToken(pageToken);
  const query = rows
    .clone()
    .orderBy('position', order)
    .limit(sizeOfPage(pageSize) + 1);
  return pageToken
    ? query.where('position', order === 'asc' ? '>' : '<', Number(pageToken))
    : query;
}

/** A token is the position of the page's last row, so rows that come or go move no other. */
export function pageOf<Row extends { position: number | string }>(
  rows: readonly Row[],
  size: number,
): Page<Row> {
  const items = rows.slice(0, size);
  return { items, nextPageToken: rows.length > size ? String(items.at(-1)?.position) : '' };
}

/** A page ends early where its bytes would pass `PAGE_BYTES`. Those beyond are never read. */
export async function readPage(
  em: SqlEntityManager,
  { rows, parts, columns, order }: Listing,
  paging: Paging,
): Promise<Page<Uint8Array>> {
  const knex = em.getKnex();
  const size = knex.raw(`${columns.map((name) => `length("${name}")`).join(' + ')} as "size"`);
  const merged = parts.map((_, at) => `select * from ? as "part${at}"`).join(' union all ');
  const contents = columns.map(
    (name) => `case when "total" <= ${PAGE_BYTES} or "total" = "size" then ? end as "${name}"`,
  );
  const found = await em.execute<({ position: number } & Record<string, unknown>)[]>(
    knex.raw(
      `select "position", ${contents.join()} from (
         select *, sum("size") over (order by "position" ${order}) as "total" from (${merged}) as "merged"
       ) as "page" order by "position" ${order} limit ${sizeOfPage(paging.pageSize) + 1}`,
      [
        ...columns.map((name) =>
          rows.clone().select(name).whereRaw('"position" = "page"."position"'),
        ),
        ...parts.map((part) => nextRows(part, order, paging).select('position', size)),
      ],
    ),
  );
  const fitting = found.filter((row) => columns.every((name) => row[name] !== null)).length;
  const { items, nextPageToken } = pageOf(found, Math.min(fitting, sizeOfPage(paging.pageSize)));
  return {
    items: items.map((row) =>
      Buffer.concat(columns.map((name) => new Uint8Array(row[name] as ArrayBuffer))),
    ),
    nextPageToken,
  };
}
