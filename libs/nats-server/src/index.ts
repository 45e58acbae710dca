export * from './file-lock.js';
export * from './find-nats-server.js';
export * from './start-nats-server.js';
