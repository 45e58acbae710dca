export * from './database.js';
export * from './projection.js';
export * from './queries.js';
export * from './views.js';
