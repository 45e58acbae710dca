export { isDeployer } from './action-problems.js';
export * from './config-problems.js';
export * from './defaults.js';
export * from './names.js';
export { refusalOf, type ConfigProblem } from './problem.js';
export { ACP_PROFILES, API_PROVIDERS, secretsOf, type AcpProfile } from './runtime-problems.js';
export { repoProblem } from './source-problems.js';
export * from './spelling.js';
