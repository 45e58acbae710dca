export * from './report.js';
export type * from './runtime-port.js';
export * from './forge/forge-agent.js';
export * from './forge/forge-queue.js';
