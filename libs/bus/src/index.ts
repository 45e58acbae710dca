export * from './blob-store.js';
export * from './bus.js';
export * from './live-output.js';
export * from './log-stream.js';
export * from './nats-errors.js';
export * from './presence.js';
export * from './transport/jetstream-transport.js';
export * from './transport/patterns.js';
