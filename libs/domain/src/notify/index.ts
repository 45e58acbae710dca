export * from './deliveries.js';
export * from './message.js';
export * from './notice.js';
export * from './sink.js';
export { LONGEST_ATTEMPT_MS } from './sink-problems.js';
