import type { GetUsageResponse, Plain, Usage } from '@cadre/contracts';
import { usageOf } from '@cadre/domain';

// PostgreSQL's counts are 64 bits wide, which its driver would give as text.
export const USAGE_SUMS = `
  cast(count(*) as integer) as "runs", cast(count("cost") as integer) as "priced",
  sum("tokens") as "used", sum("cost") as "usd", sum("duration") as "ms"`;

/** What one member's runs on one runtime used for one epic. */
export interface UsageSums {
  readonly epic: string;
  readonly member: string;
  readonly runtime: string;
  readonly runs: number;
  readonly priced: number;
  readonly used: number | null;
  readonly usd: number | null;
  readonly ms: number;
}

export function usageReport(groups: readonly UsageSums[]): Plain<GetUsageResponse> {
  const by = (column: 'epic' | 'member' | 'runtime'): Record<string, Plain<Usage>> => {
    const sums = new Map<string, Plain<Usage>>();
    for (const group of groups) {
      const name = decodeURIComponent(group[column]);
      sums.set(name, add(sums.get(name) ?? usageOf([]), group));
    }
    return Object.fromEntries(sums);
  };
  return {
    total: groups.reduce(add, usageOf([])),
    epics: by('epic'),
    members: by('member'),
    runtimes: by('runtime'),
  };
}

/** What no run reported stays unknown, rather than zero. */
function add(usage: Plain<Usage>, { runs, priced, used, usd, ms }: UsageSums): Plain<Usage> {
  return {
    runs: usage.runs + runs,
    unpricedRuns: usage.unpricedRuns + runs - priced,
    tokens: used === null ? usage.tokens : (usage.tokens ?? 0) + used,
    costUsd: usd === null ? usage.costUsd : (usage.costUsd ?? 0) + usd,
    durationMs: usage.durationMs + ms,
  };
}
