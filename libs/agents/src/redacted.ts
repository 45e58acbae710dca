import type { Job } from '@cadre/sandbox';

/** A JSON value with the job's secrets taken out of every text in it. */
export function redacted<Value>(value: Value, job: Pick<Job, 'redact'>): Value {
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === 'string' ? job.redact(part) : part,
  ) as Value;
}
