import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { RULE_FILE } from './alerts.js';
import { DEFAULT_JOB } from './promql.js';

/** Values in promtool's notation, one a minute, by series. Each gets the job unless it names one. */
export type Series = Record<string, string>;

/** What `promtool test rules` objects to, when the query should give these values at that minute. */
export async function objections(
  given: Series,
  { query, minute }: { query: string; minute: number },
  expected: Record<string, number>,
): Promise<string> {
  const inJob = (series: string): string =>
    series.includes('job=') ? series : series.replace('{', `{job="${DEFAULT_JOB}",`);
  const test = {
    interval: '1m',
    input_series: Object.entries(given).map(([name, values]) => ({ series: inJob(name), values })),
    promql_expr_test: [
      {
        expr: query.replaceAll('$job', DEFAULT_JOB),
        eval_time: `${minute}m`,
        exp_samples: Object.entries(expected).map(([labels, value]) => ({ labels, value })),
      },
    ],
  };
  const cwd = await mkdtemp(join(tmpdir(), 'cadre-promtool-'));
  try {
    await writeFile(join(cwd, 'rules'), stringify(RULE_FILE));
    await writeFile(join(cwd, 'test'), stringify({ rule_files: ['rules'], tests: [test] }));
    const result = await execa({ cwd, all: true, reject: false })`promtool test rules test`;
    return result.failed ? result.all || String(result.message) : '';
  } finally {
    await rm(cwd, { recursive: true });
  }
}
