export * from './limits.js';
export * from './refusal.js';
