// `npm run ordeal` takes 1,000 issues through 120 faults. `-- PLANS` sets another size, by tens.
import { SERVICE_NAMES } from '@cadre/domain';
import type { Fault } from './faults.js';
import { Ordeal } from './ordeal.js';

const plans = Number(process.argv[2] ?? 100);
const count = Math.ceil(plans * 1.2);
const WORKERS = ['executor', 'integrator', 'reviewer', 'planner'] as const;

function faultAt(index: number): Fault {
  if (index === Math.floor(count / 3)) return { kind: 'kill the bus', seconds: 65 };
  if (index === Math.floor((count * 2) / 3)) return { kind: 'freeze the bus', seconds: 65 };
  const round = Math.floor(index / 12);
  if (index % 12 === 1) return { kind: 'freeze a service', service: 'executor' };
  if (index % 12 === 7) return { kind: 'freeze a service', service: WORKERS[1 + (round % 3)] };
  if (index % 12 === 5) return { kind: 'kill the leader' };
  if (index % 12 === 9) return { kind: 'stop a service', service: WORKERS[round % 4] };
  const victims = [...SERVICE_NAMES, 'executor', 'integrator', 'router'] as const;
  return { kind: 'kill a service', service: victims[index % victims.length] };
}

const faults = Array.from({ length: count }, (_, index) => faultAt(index));
const ordeal = new Ordeal({ plans, issuesPerPlan: 10, sources: 8, faults, progress: console.log });
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void ordeal.stop().then(() => process.exit(1)));
const result = await ordeal.run();
console.log(result);
process.exit(result.findings.length > 0 ? 1 : 0);
