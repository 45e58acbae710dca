export * from './choose-source.js';
export * from './classify-source.js';
export * from './location.js';
export { manifestPaths, type SourceTree } from './manifests.js';
export * from './propose-commands.js';
