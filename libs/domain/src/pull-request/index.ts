export * from './feedback.js';
export * from './hosts.js';
export * from './pull-request.js';
export * from './text.js';
