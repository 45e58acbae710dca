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
  if (error instanceof Refusal) return error.code === 'unavailable';
  return (
    error instanceof NatsError && (OUTAGES.includes(error.code) || error.api_error?.code === 503)
  );
}
