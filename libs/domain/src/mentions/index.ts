export * from './find-mentions.js';
