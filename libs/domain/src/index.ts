export * from './limits.js';
export * from './refusal.js';
export * from './config/index.js';
export * from './mentions/index.js';
export * from './paths/index.js';
export * from './risk/index.js';
export * from './sources/index.js';
export * from './team/index.js';
