import { Reason, Status, type FindIssuesRequest, type Plain } from '@cadre/contracts';
import { distinct, UNFINISHED_STATUSES } from '@cadre/domain';
import type { Knex } from '@mikro-orm/libsql';
import { labelLine, searchable, storable } from './rows.js';

export type IssueFilter = Omit<Plain<FindIssuesRequest>, 'after'>;

/** The statuses that can pass, or none where any can. Finished issues, which are most, wait for nothing. */
export function statusesOf({
  statuses,
  reasons,
  needsPerson,
  paused,
}: IssueFilter): readonly Status[] {
  if (statuses.length > 0) return distinct(statuses);
  return reasons.length > 0 || (needsPerson && paused) ? UNFINISHED_STATUSES : [];
}

/** Those of a workspace's issues that pass all of the filter but its statuses. */
export function passing(issues: Knex.QueryBuilder, filter: IssueFilter): Knex.QueryBuilder {
  const query = issues.clone();
  for (const column of ['source', 'assignee', 'parent'] as const)
    if (filter[column]) query.where(column, storable(filter[column]));
  if (filter.epics !== undefined) query.where('source', filter.epics ? '=' : '<>', '');
  for (const word of distinct(searchable(filter.text).split(' ').filter(Boolean)))
    holding(query, 'words', word);
  if (filter.label) holding(query, 'labels', labelLine(filter.label));
  if (filter.reasons.length > 0) waitingFor(query, filter);
  if (filter.needsPerson)
    query.whereRaw(`("needs_person" = true${filter.paused ? ` or "queued_for" <> ''` : ''})`);
  return query;
}

/** Whether `passing` asks anything of an issue. */
export function narrows(issues: Knex.QueryBuilder, filter: IssueFilter): boolean {
  return passing(issues, filter).toSQL().sql !== issues.toSQL().sql;
}

function holding(query: Knex.QueryBuilder, column: string, text: string): void {
  query.whereRaw(`"${column}" like ? escape '!'`, [`%${text.replace(/[%_!]/g, '!$&')}%`]);
}

/** A pause stands in for the reason of each issue that it holds up. */
function waitingFor(
  query: Knex.QueryBuilder,
  { reasons, paused, rateLimitedMembers: members }: IssueFilter,
): void {
  const marks = (values: readonly unknown[]): string => values.map(() => '?').join();
  const wanted = distinct(reasons);
  query.whereRaw(
    `case when "queued_for" = '' then "reason"
          when ${paused} then ${Reason.PAUSED}
          when "queued_for" in (${marks(['', ...members])}) then ${Reason.RATE_LIMITED}
          else "reason" end in (${marks(wanted)})`,
    ['', ...members.map(storable), ...wanted],
  );
}
