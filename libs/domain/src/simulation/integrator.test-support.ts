import { finishAction, intendAction } from '../action/action.js';
import { issueAggregate as issues } from '../issue/aggregate.js';
import { awaitsLanding, finishLanding, intendLanding, type Landing } from '../landing/landing.js';
import type { Task, World } from './world.test-support.js';

/** One integrator at a time works on a repository. */
export function* integrate(world: World, id: string): Task {
  const { repository, action } = world.load(issues, id);
  while (world.turnsTaken.has(repository)) yield;
  world.turnsTaken.add(repository);
  while (awaitsLanding(world.load(issues, id))) yield* (action ? act : land)(world, id);
  world.turnsTaken.delete(repository);
}

function* land(world: World, id: string): Task {
  const { dice, branch } = world;
  const built = world.load(issues, id);
  const digest = built.change?.digest ?? '';
  const finish = (landing: Landing): undefined =>
    void world.change(issues, id, (issue) =>
      finishLanding(issue, world.workspace, digest, landing),
    );
  const pushed = branch.find(({ commit }) => built.intents.includes(commit));
  yield;
  if (built.intents.length > 0 && dice.chance(30)) {
    finish({ kind: 'unconfirmed', cause: 'It is away.' });
    return;
  }
  if (pushed) {
    finish({ kind: 'landed', commit: pushed.commit });
    return;
  }
  if (dice.chance(15)) {
    finish({
      kind: dice.pick(['unfit', 'source_broken', 'refused'] as const),
      cause: 'It failed.',
    });
    return;
  }

  const commit = `${id}:${world.now}`;
  const { intents } = world.change(issues, id, (issue) =>
    intendLanding(issue, built, { oldTip: '', newTip: commit, commit }),
  );
  yield;
  // It may die before the push, or between the push and its record.
  if (!intents.includes(commit) || dice.chance(10)) return;
  branch.push({ commit, issue: id, digest });
  yield;
  if (!dice.chance(10)) finish({ kind: 'landed', commit });
}

function* act(world: World, id: string): Task {
  const finish = (kind: 'succeeded' | 'failed' | 'unknown'): undefined =>
    void world.change(issues, id, (issue) => finishAction(issue, { kind, text: 'It ran.' }));
  if (world.load(issues, id).intents.length > 0) {
    finish('unknown');
    return;
  }
  yield;
  if (world.change(issues, id, (issue) => intendAction(issue, 'tip')).intents.length === 0) return;
  world.actionsRun.push(id);
  yield;
  if (!world.dice.chance(25)) finish(world.dice.pick(['succeeded', 'failed'] as const));
}
