export * from './check.js';
export { chooseSandbox } from './choose-sandbox.js';
export { sandboxVariables } from './kubernetes/variables.js';
export { LocalSandbox } from './local-sandbox.js';
export { probeSandbox } from './probe.js';
export { relayTo } from './relay/gateway-end.js';
export type * from './sandbox-port.js';
