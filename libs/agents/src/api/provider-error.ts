import { messageOf } from '@cadre/domain';
import type { Job } from '@cadre/sandbox';
import { APICallError } from 'ai';
import { outageIn, outageOf, resetIn } from '../outage.js';
import type { Outage } from '../runtime-port.js';

const NO_ACCESS = new Set([401, 402, 403, 429]);

/** A fault that may be gone in a moment: an overloaded or unreachable server, or a broken stream. */
export function isPassing(error: unknown): boolean {
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  return status === undefined || status < 300 || status === 408 || status >= 500;
}

/** Undefined when the fault lies in the request, so that waiting cannot help. */
export function outageFrom(
  error: unknown,
  job: Pick<Job, 'redact'>,
  now = Date.now(),
): Outage | undefined {
  const cause = job.redact(describeError(error));
  if (!APICallError.isInstance(error) || isPassing(error)) return outageOf(cause);
  if (!NO_ACCESS.has(error.statusCode ?? 0)) return outageIn(cause, now);
  const after = error.responseHeaders?.['retry-after'] ?? '';
  const named = /^[\d.]+$/.test(after) ? now + Math.ceil(Number(after) * 1_000) : Date.parse(after);
  return outageOf(cause, named >= now ? named : resetIn(cause, now));
}

export function describeError(error: unknown): string {
  if (APICallError.isInstance(error) && error.statusCode)
    return `the model's API answered ${error.statusCode}: ${error.message}`;
  // An error inside a stream is the provider's own JSON.
  return `the model's API failed: ${error instanceof Error ? messageOf(error) : JSON.stringify(error)}`;
}
