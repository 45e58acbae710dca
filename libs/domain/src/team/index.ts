export * from './coverage.js';
export * from './roster.js';
export * from './staffing.js';
