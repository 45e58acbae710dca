import { expect, onTestFinished, test } from 'vitest';
import { Ordeal } from './ordeal.js';

test('real processes lose and repeat nothing when they are killed, frozen and cut off', async () => {
  const ordeal = new Ordeal({
    plans: 4,
    issuesPerPlan: 5,
    sources: 2,
    faults: [
      { kind: 'freeze a service', service: 'executor' },
      { kind: 'kill a service', service: 'router' },
      { kind: 'kill the leader' },
      { kind: 'kill a service', service: 'integrator' },
      { kind: 'kill a service', service: 'projector' },
      { kind: 'kill the bus', seconds: 15 },
    ],
  });
  onTestFinished(() => ordeal.stop());
  expect(await ordeal.run()).toMatchObject({
    findings: [],
    done: 20,
    struck: { 'freeze a service': 1 },
  });
}, 900_000);
