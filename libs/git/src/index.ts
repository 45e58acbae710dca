export type { Checkout } from './checkout.js';
export type { PullRequests } from './hosts/host-port.js';
export type * from './mirror-port.js';
export { Mirrors } from './mirrors.js';
export { type Manifest, Parcels } from './parcels.js';
export { blockedParent, entryAt, joinRecords, onDisk, type RawPath, rawPath } from './raw-path.js';
export type { SideBranch } from './side-branch.js';
export { removeFolder } from './sweep.js';
