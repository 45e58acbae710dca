import { createHash } from 'node:crypto';
import { Autonomy } from '@cadre/contracts';
import { User } from './user.js';
import { World } from './world.js';

const PATIENCE_MS = 10 * 60_000;

export interface Options {
  /** Gets a line for each commit and fault. */
  trace?: (line: string) => void;
  /** Takes a guard away. */
  sabotage?: (world: World) => void;
}

/** One life of a workspace: work under faults, then healing, after which everything must settle. */
export async function simulate(seed: number, { trace, sabotage }: Options = {}) {
  const seconds = () => ((scheduler.now - began) / 1_000).toFixed(3).padStart(8);
  const world: World = new World(seed, trace && ((line) => trace(`${seconds()} ${line}`)));
  const { dice, scheduler, guarantees } = world;
  const began = scheduler.now;
  const user = new User(world);
  sabotage?.(world);
  watchPushes(world);

  scheduler.after(100, user, async () => {
    await user.configure({
      autonomy: dice.pick([Autonomy.LOW, Autonomy.MEDIUM, Autonomy.MEDIUM]),
      approvers: dice.pick([[], ['owner'], ['owner', 'member:reviewer']]),
      planApproval: dice.chance(0.2),
      maxParallel: dice.pick([1, 8]),
    });
    world.hazard = dice.pick([0.005, 0.02, 0.05]);
    await user.act();
  });

  let over = false;
  const healedAt = began + dice.between(5_000, 40_000);
  const look = () => {
    if (world.hazard > 0) world.trace?.('healed');
    world.hazard = 0;
    const open = guarantees.unsettled();
    const busy = user.unanswered + world.deliveries.unacknowledged > 0;
    const stopped = [...world.replicas].some(({ frozenUntil }) => frozenUntil > scheduler.now - 50);
    over = open.length === 0 && !busy && !stopped;
    if (scheduler.now > healedAt + PATIENCE_MS) guarantees.broken(`stuck: ${open.join('; ')}`);
    scheduler.after(500, undefined, look);
  };
  scheduler.after(healedAt - began, undefined, look);
  await scheduler.runWhile(() => !over && guarantees.violations.length === 0);

  const { commits } = world.log;
  return {
    violation: guarantees.violations[0],
    faults: world.faults,
    issues: guarantees.states.issues.size,
    events: commits.flatMap(({ commit }) => commit.events.map(({ kind }) => kind.case!)),
    digest: commits
      .reduce((hash, { bytes }) => hash.update(bytes), createHash('sha1'))
      .digest('hex'),
  };
}

/** A push may be refused, or come second. Every push is checked at once. */
function watchPushes(world: World) {
  for (const source of Object.values(world.sources)) {
    const publish = source.publish.bind(source);
    source.publish = (oldTip, newTip) => {
      if (world.strikes('refused push', 3)) return { kind: 'refused', reason: 'No.' };
      if (world.strikes('rival push', 3)) world.commitOnTheSide(source);
      const before = source.history();
      const result = publish(oldTip, newTip);
      world.guarantees.pushed(source, before);
      return result;
    };
  }
}
