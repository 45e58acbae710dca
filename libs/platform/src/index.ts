export * from './endpoints.js';
export * from './listen.js';
export { Logger } from './logger.js';
export * from './settings.js';
export * from './start-service.js';
