export * from './claims.js';
export * from './identity.js';
export * from './methods.js';
export * from './token.js';
