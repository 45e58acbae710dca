import { Code, ConnectError } from '@connectrpc/connect';
import { Refusal, type RefusalCode } from '@cadre/domain';

/** The server's refusal as it was raised, or what kept the call from an answer. */
export function refusalOf(cause: unknown, address: string): Error {
  if (!(cause instanceof ConnectError)) return cause as Error;
  const reason = cause.metadata.get('cadre-reason') as RefusalCode | null;
  if (reason) return new Refusal(reason, cause.rawMessage);

  const isCutOff = cause.code === Code.Unavailable || cause.cause !== undefined;
  if (isCutOff || [Code.Aborted, Code.Canceled, Code.DeadlineExceeded].includes(cause.code)) {
    return new Refusal('unavailable', `no answer from ${address}: ${cause.rawMessage}`);
  }
  return new Error(`${address} failed: ${cause.rawMessage}`);
}

export function isUnavailable(error: unknown): boolean {
  return error instanceof Refusal && error.code === 'unavailable';
}
