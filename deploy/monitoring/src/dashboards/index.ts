import { cost } from './cost.js';
import { flow } from './flow.js';
import { forge } from './forge.js';
import { health } from './health.js';

export const DASHBOARDS = { flow, cost, forge, health };
