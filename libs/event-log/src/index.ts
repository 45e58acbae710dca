export type * from './commit-store.js';
export * from './event-log.js';
export * from './folded.js';
export * from './ids.js';
export * from './jetstream-store.js';
export * from './keyed-queue.js';
export * from './replay.js';
export * from './snapshots.js';
export * from './eventstore/open-store.js';
