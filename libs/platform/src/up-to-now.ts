import type { EventLog } from '@cadre/event-log';

/** The position that a query must wait for, to show everything that has happened so far. */
export async function upToNow(log: EventLog): Promise<bigint> {
  return BigInt((await log.store.head()).position);
}
