export * from './check.js';
export { LocalSandbox, type LocalSandboxOptions } from './local-sandbox.js';
export { probeSandbox } from './probe.js';
export type * from './sandbox-port.js';
