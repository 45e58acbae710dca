export * from './endpoints.js';
export * from './listen.js';
export { Logger } from './logger.js';
export * from './settings.js';
export * from './start-service.js';
export * from './origin.js';
export * from './source-providers.js';
export * from './changes.js';
export * from './up-to-now.js';
