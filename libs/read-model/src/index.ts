export * from './database.js';
export * from './follower.js';
export * from './queries.js';
export * from './rebuild.js';
export * from './views.js';
