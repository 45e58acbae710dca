import { Refusal } from '@cadre/domain';
import { ErrorCode, NatsError } from 'nats';

const OUTAGES: readonly string[] = [
  ErrorCode.Timeout,
  ErrorCode.NoResponders,
  ErrorCode.Disconnect,
  ErrorCode.ConnectionClosed,
  ErrorCode.ConnectionDraining,
];

/** JetStream's own number for an error, where it gave one. */
export function jetStreamCode(error: unknown): number | undefined {
  return error instanceof NatsError ? error.api_error?.err_code : undefined;
}

/** Whether the bus or another service is away, so that trying again later can help. */
export function isOutage(error: unknown): boolean {
  return error instanceof Refusal ? error.code === 'unavailable' : isBusOutage(error);
}

/** Whether it is NATS itself that is away, for which no source or member is to blame. */
export function isBusOutage(error: unknown): boolean {
  return (
    error instanceof NatsError && (OUTAGES.includes(error.code) || error.api_error?.code === 503)
  );
}
