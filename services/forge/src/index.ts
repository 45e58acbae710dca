export * from './models/model-store.js';
