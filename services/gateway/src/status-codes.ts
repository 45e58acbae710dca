import { isOutage } from '@cadre/bus';
import { Refusal, type RefusalCode } from '@cadre/domain';
import { Code, ConnectError } from '@connectrpc/connect';
import { RateLimited } from './call-limits.js';
import { BadField } from './request-rules.js';

const CODES: Record<RefusalCode, Code> = {
  invalid: Code.InvalidArgument,
  over_limit: Code.InvalidArgument,
  not_found: Code.NotFound,
  wrong_state: Code.FailedPrecondition,
  stale_digest: Code.Aborted,
  forbidden: Code.PermissionDenied,
  unauthenticated: Code.Unauthenticated,
  unavailable: Code.Unavailable,
};

/** The error for the caller, with its reason in a trailer. An unexpected one gives nothing away. */
export function statusOf(error: unknown): ConnectError {
  if (error instanceof Refusal)
    return new ConnectError(error.message, CODES[error.code], {
      'cadre-reason': error.code,
      ...(error instanceof BadField && { 'cadre-field': error.field }),
    });
  if (error instanceof RateLimited)
    return new ConnectError(error.message, Code.ResourceExhausted, {
      'cadre-reason': 'rate_limited',
      'retry-after': String(Math.ceil(error.retryAfterMs / 1_000)),
      'grpc-retry-pushback-ms': String(error.retryAfterMs),
    });
  if (isOutage(error))
    return statusOf(new Refusal('unavailable', 'the bus does not answer; try again'));
  return new ConnectError("an internal error, which is in the gateway's log", Code.Internal);
}

/** For a call whose signal has aborted. A command may take effect all the same. */
export function statusOfAbandoned({ reason }: AbortSignal): ConnectError {
  return reason instanceof ConnectError && reason.code === Code.DeadlineExceeded
    ? new ConnectError('the deadline has passed', Code.DeadlineExceeded)
    : new ConnectError('the caller has left', Code.Canceled);
}

const WRITES_TO_A_CLOSED_STREAM = [
  'ERR_HTTP2_INVALID_STREAM',
  'ERR_STREAM_DESTROYED',
  'ERR_STREAM_WRITE_AFTER_END',
  'ECONNRESET',
  'EPIPE',
];

/** A watcher that leaves in mid-write is no fault of the gateway's. */
export function hasHungUp(error: unknown): boolean {
  return WRITES_TO_A_CLOSED_STREAM.includes(
    (error as NodeJS.ErrnoException | undefined)?.code ?? '',
  );
}
