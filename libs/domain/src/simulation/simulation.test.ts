import { PlanStage } from '@cadre/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { issueAggregate } from '../issue/aggregate.js';
import { isTerminal } from '../issue/issue.js';
import { planAggregate } from '../plan/plan.js';
import { sessionAggregate } from '../session/session.js';
import { Dice } from './dice.test-support.js';
import { inspectCommit } from './guarantees.test-support.js';
import { inspectRest } from './rest.test-support.js';
import { handle } from './services.test-support.js';
import {
  attendToInbox,
  meddle,
  randomWorkspace,
  request,
  setPaused,
} from './users.test-support.js';
import { HABITS, World } from './world.test-support.js';

// For a longer or another run: CADRE_SIMULATION_RUNS=5000 CADRE_SIMULATION_SEED=7
const numRuns = Number(process.env.CADRE_SIMULATION_RUNS ?? 300);
const seed = Number(process.env.CADRE_SIMULATION_SEED ?? 1);

const STEPS_TO_REST = 50_000;
const dice = fc.infiniteStream(fc.noBias(fc.nat()), { noHistory: true });

function comeToRest(world: World) {
  expect(world.isBusyAfter(STEPS_TO_REST), 'with no user input, the world comes to rest').toBe(
    false,
  );
  inspectRest(world);
}

function simulate(numbers: Iterator<number>) {
  const rolls = new Dice(numbers);
  const world = new World(rolls, randomWorkspace(rolls), handle, inspectCommit);
  do request(world);
  while (rolls.chance(40));

  for (let spells = 1 + rolls.below(3); spells > 0; spells--) {
    world.habit = rolls.chance(25) ? rolls.pick(HABITS) : undefined;
    for (let acts = rolls.below(30); acts > 0; acts--) {
      world.isBusyAfter(rolls.below(40));
      meddle(world);
    }
    setPaused(world, false);
    comeToRest(world);
    world.sweep('deadlines');
  }

  world.habit = undefined;
  for (let rounds = 0; attendToInbox(world); rounds++) {
    expect(rounds, 'people who do as they are asked get to the end').toBeLessThan(100);
    comeToRest(world);
  }
  comeToRest(world);
  return world;
}

test(
  'whatever agents and people do, in whatever order, the guarantees hold and all work ends',
  { timeout: 120_000 + 500 * numRuns },
  () => {
    const seen = new Set<string>();
    const open = [
      PlanStage.PLANNING,
      PlanStage.AWAITING_APPROVAL,
      PlanStage.UNDER_WAY,
      PlanStage.REPORTING,
    ];

    fc.assert(
      fc.property(dice, (numbers) => {
        const world = simulate(numbers);

        expect(world.all(issueAggregate).filter((issue) => !isTerminal(issue))).toEqual([]);
        expect(world.all(planAggregate).filter(({ stage }) => open.includes(stage))).toEqual([]);
        expect(world.all(sessionAggregate).flatMap(({ held }) => held)).toEqual([]);
        for (const { facts } of world.commits) for (const fact of facts) seen.add(fact.case);
      }),
      { seed, numRuns, endOnFailure: true },
    );

    // A model that never got far would prove nothing.
    expect([...seen]).toEqual(
      expect.arrayContaining([
        'issueLanded',
        'reportWritten',
        'planStalled',
        'issueReturned',
        'approverAbstained',
        'errandEnded',
        'briefsLeftOpen',
        'memberSummoned',
        'approversReminded',
      ]),
    );
  },
);
