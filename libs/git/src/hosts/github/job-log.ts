import { stripVTControlCharacters } from 'node:util';
import { Refusal } from '@cadre/domain';
import type { Client, Repository } from './connection.js';

const KEPT_CHARACTERS = 8_000;
const STEP_FAILED = /##\[error\]Process completed.*\n/;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z /gm;

/** What a job of GitHub Actions printed last before a step failed. Empty where the log cannot be had. */
export async function failureInLog(client: Client, at: Repository, job: number): Promise<string> {
  let kept = '';
  try {
    const { data } = await client.request('GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs', {
      ...at,
      job_id: job,
      request: { parseSuccessResponseBody: false },
    });
    // A log can be larger than memory, and ends with the job's cleaning up.
    for await (const text of (data as ReadableStream).pipeThrough(new TextDecoderStream())) {
      kept += text;
      const failed = STEP_FAILED.exec(kept);
      kept = kept.slice(0, failed ? failed.index + failed[0].length : undefined);
      kept = kept.slice(-KEPT_CHARACTERS);
      if (failed) break;
    }
  } catch (error) {
    // The failure itself must reach the executor, with or without its log.
    if (error instanceof Refusal) return '';
  }
  return stripVTControlCharacters(kept).replace(TIMESTAMP, '').trim();
}
