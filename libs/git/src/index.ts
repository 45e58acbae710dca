export type { Checkout } from './checkout.js';
export type * from './mirror-port.js';
export { Mirrors } from './mirrors.js';
export { blockedParent, entryAt, joinRecords, onDisk, type RawPath, rawPath } from './raw-path.js';
export { removeFolder } from './sweep.js';
