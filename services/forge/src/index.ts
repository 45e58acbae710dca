import type { ServiceDefinition } from '@cadre/platform';
import { ForgeModule } from './forge-module.js';

export * from './models/model-store.js';

export const service: ServiceDefinition = { name: 'forge', module: ForgeModule };
