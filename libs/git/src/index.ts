export type * from './mirror-port.js';
