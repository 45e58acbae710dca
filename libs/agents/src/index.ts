export * from './report.js';
export type * from './runtime-port.js';
