import type { Database } from '../database.js';
import { GENERATION_IN_USE } from '../generations.js';
import { FIGURES, type FigureName } from './tally.js';

export interface Figure {
  readonly name: FigureName;
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
  /** For a count of unfinished issues, when the one that has stood there longest arrived. */
  readonly since: number | undefined;
}

export const FIGURES_QUERY = `
  select "series", "value",
    (select min("since") from "stay"
     where "stay"."generation" = "tally"."generation" and "stay"."series" = "tally"."series") as "since"
  from "tally" where "generation" = ${GENERATION_IN_USE} order by "series"`;

/** Every total. It reads a row and one index entry for each, however many issues there are. */
export async function readFigures({ em }: Database): Promise<Figure[]> {
  const rows =
    await em.execute<{ series: string; value: number; since: number | null }[]>(FIGURES_QUERY);
  return rows.map(({ series, value, since }) => {
    const [name, ...values] = series.split(' ') as [FigureName, ...string[]];
    const labels = FIGURES[name].map((label, at): [string, string] => [
      label,
      decodeURIComponent(values[at] ?? ''),
    ]);
    return { name, labels: Object.fromEntries(labels), value, since: since ?? undefined };
  });
}
