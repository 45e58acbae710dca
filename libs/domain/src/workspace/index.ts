export * from './grants.js';
export * from './needs.js';
export * from './tenancy.js';
export * from './workspace.js';
