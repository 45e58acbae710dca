export * from './assess-risk.js';
