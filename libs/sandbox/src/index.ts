export type * from './sandbox-port.js';
