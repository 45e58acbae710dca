export * from './write-paths.js';
