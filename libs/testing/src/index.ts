export * from './repository.js';
export * from './model-server.js';
export * from './nats-cluster.js';
