import { outageIn } from './outage.js';
import { redacted } from './redacted.js';
import { parseReport } from './report.js';
import type { RunContext, RuntimeResult } from './runtime-port.js';

export type Ending = RuntimeResult['ending'];

/** The agent's report line, else what it gave the `report` tool, else why there is neither. */
export function reportOf(
  words: string,
  { reported, job }: RunContext,
): Exclude<Ending, { outage: unknown }> {
  const parsed = parseReport(job.redact(words));
  const report = 'report' in parsed ? parsed.report : reported();
  return redacted(report ? { report } : parsed, job);
}

/** A failure whose last words tell of a rate limit or a failed login is not the member's. */
export function failed(failure: string, words: string, { job }: RunContext): Ending {
  const outage = outageIn(job.redact(words));
  return outage ? { outage } : { failure: job.redact(failure) };
}
