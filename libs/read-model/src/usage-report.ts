import type { DayUsage, GetUsageResponse, Plain, Usage } from '@cadre/contracts';
import { usageOf } from '@cadre/domain';

const DAY_MS = 86_400_000;

/** PostgreSQL would give 64 bits as text. */
export const USAGE_SUMS = `
  cast(count(*) as integer) as "runs", cast(count("cost") as integer) as "priced",
  sum("tokens") as "used", sum("cost") as "usd", sum("duration") as "ms"`;

export const DEAREST_FIRST = 'coalesce(sum("cost"), 0) desc, sum("duration") desc';

/** Times are whole and positive, so dividing rounds them down. */
export function dayColumn(utcOffsetMinutes: number): string {
  return `cast((cast("time" as bigint) + ${utcOffsetMinutes * 60_000}) / ${DAY_MS} as integer) as "day"`;
}

interface Sums {
  readonly runs: number;
  readonly priced: number;
  readonly used: number | null;
  readonly usd: number | null;
  readonly ms: number;
}

export interface EpicSums extends Sums {
  readonly epic: string;
}

/** What one member's runs on one runtime used on one day. */
export interface DailySums extends Sums {
  readonly member: string;
  readonly runtime: string;
  /** Counted from 1970. */
  readonly day: number;
}

export function usageReport(
  daily: readonly DailySums[],
  epics: readonly EpicSums[],
  localRuntimes: ReadonlySet<string>,
): Plain<GetUsageResponse> {
  return {
    total: daily.reduce(add, usageOf([])),
    epics: by(epics, ({ epic }) => epic),
    members: by(daily, ({ member }) => member),
    runtimes: by(daily, ({ runtime }) => runtime),
    days: byDay(daily, localRuntimes),
  };
}

function by<Group extends Sums>(
  groups: readonly Group[],
  columnOf: (group: Group) => string,
): Record<string, Plain<Usage>> {
  const sums = new Map<string, Plain<Usage>>();
  for (const group of groups) {
    const name = decodeURIComponent(columnOf(group));
    sums.set(name, add(sums.get(name) ?? usageOf([]), group));
  }
  return Object.fromEntries(sums);
}

function byDay(
  groups: readonly DailySums[],
  localRuntimes: ReadonlySet<string>,
): Plain<DayUsage>[] {
  const days = new Map<number, Record<'local' | 'premium', Plain<Usage>>>();
  for (const group of groups) {
    const sums = days.get(group.day) ?? { local: usageOf([]), premium: usageOf([]) };
    const tier = localRuntimes.has(decodeURIComponent(group.runtime)) ? 'local' : 'premium';
    days.set(group.day, { ...sums, [tier]: add(sums[tier], group) });
  }
  return [...days]
    .sort(([a], [b]) => a - b)
    .map(([day, sums]) => ({ date: new Date(day * DAY_MS).toISOString().slice(0, 10), ...sums }));
}

/** What no run reported stays unknown, rather than zero. */
function add(usage: Plain<Usage>, { runs, priced, used, usd, ms }: Sums): Plain<Usage> {
  return {
    runs: usage.runs + runs,
    unpricedRuns: usage.unpricedRuns + runs - priced,
    tokens: used === null ? usage.tokens : (usage.tokens ?? 0) + used,
    costUsd: usd === null ? usage.costUsd : (usage.costUsd ?? 0) + usd,
    durationMs: usage.durationMs + ms,
  };
}
