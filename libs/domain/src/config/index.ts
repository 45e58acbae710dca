export * from './config-problems.js';
export * from './defaults.js';
export * from './names.js';
export { refusalOf, type ConfigProblem } from './problem.js';
export { repoProblem } from './source-problems.js';
export * from './spelling.js';
