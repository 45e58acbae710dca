// `npm run simulate -- SEED` shows one seed step by step, and `-- FIRST LAST` runs a range.
import { setImmediate } from 'node:timers/promises';
import { simulate } from './simulate.js';

const [first = 1, last = first] = process.argv.slice(2).map(Number);
const totals = { seeds: 0, failed: 0, issues: 0, events: 0 };
const faults: Record<string, number> = {};

for (let seed = first; seed <= last && totals.failed < 20; seed++) {
  const result = await simulate(seed, first === last ? { trace: console.log } : {});
  if (result.violation) console.log(`seed ${seed}: ${result.violation}`);
  totals.seeds++;
  totals.failed += result.violation ? 1 : 0;
  totals.issues += result.issues;
  totals.events += result.events.length;
  for (const [fault, count] of Object.entries(result.faults))
    faults[fault] = (faults[fault] ?? 0) + count;
  // What a seed holds weakly is freed only between turns of the real event loop.
  await setImmediate();
}
console.log({ ...totals, seconds: Math.round(process.uptime()), faults });
process.exitCode = totals.failed > 0 ? 1 : 0;
