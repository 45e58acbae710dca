export * from './repository.js';
export * from './model-server.js';
