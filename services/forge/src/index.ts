import type { ServiceDefinition } from '@cadre/platform';
import { ForgeModule } from './forge-module.js';

export * from './models/model-store.js';
export * from './trial/direct-model.js';
export * from './trial/exercises.js';
export * from './trial/proving-ground.js';
export * from './trial/trial.js';

export const service: ServiceDefinition = { name: 'forge', module: ForgeModule };
