import type { EventStoreStandIn } from './server.js';

export type { EventStoreStandIn };

/** Starts a stand-in for EventStoreDB on loopback. Only the tests that call this load gRPC. */
export async function startEventStore(): Promise<EventStoreStandIn> {
  const server = new (await import('./server.js')).EventStoreStandIn();
  await server.moveLeader();
  return server;
}
