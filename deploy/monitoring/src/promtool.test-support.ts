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
export function objections(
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
  const files = { rules: RULE_FILE, test: { rule_files: ['rules'], tests: [test] } };
  return promtool(['test', 'rules', 'test'], files);
}

/** Runs promtool among these YAML files, and gives its complaint if it has one. */
export async function promtool(args: string[], files: Record<string, unknown>): Promise<string> {
  const cwd = await mkdtemp(join(tmpdir(), 'cadre-promtool-'));
  try {
    for (const [name, content] of Object.entries(files))
      await writeFile(join(cwd, name), stringify(content));
    const { failed, message } = await execa('promtool', args, { cwd, reject: false });
    return failed ? String(message) : '';
  } finally {
    await rm(cwd, { recursive: true });
  }
}
