import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Scope } from '@cadre/bus';
import { Dice } from '@cadre/testing';
import { expect, test } from 'vitest';
import type { StoredCommit } from './commit-store.js';
import { SharedTail } from './shared-tail.js';

/** A log whose reads take a while, and give a few commits at a time. */
function aLog(dice: Dice) {
  const commits: StoredCommit[] = [];
  const within = ({ workspace }: Scope, after: number) =>
    commits.slice(after).filter(({ commit }) => !workspace || commit.workspace === workspace);
  const log = {
    commits,
    within,
    reads: 0,
    add(workspace: string, size = 100) {
      const commit = { workspace } as StoredCommit['commit'];
      commits.push({ position: commits.length + 1, commit, bytes: new Uint8Array(size) });
    },
    async read(scope: Scope, after: number) {
      log.reads++;
      const batch = within(scope, after).slice(0, dice.between(1, 8));
      while (dice.chance(0.5)) await nextTurn();
      return batch;
    },
    onAppend: () => () => undefined,
  };
  return log;
}

test.each(Array.from({ length: 50 }, (_, seed) => seed))(
  'readers at any place and pace each get their own commits once, in order (seed %i)',
  async (seed) => {
    const dice = new Dice(seed);
    const log = aLog(dice);
    const tail = new SharedTail(log);
    const add = () => log.add(dice.pick(['a', 'a', 'b', 'c']), dice.pick([100, 100, 30_000]));
    while (log.commits.length < 40) add();

    const reader = async (workspace: string) => {
      const start = dice.pick([0, 20, 39, 40]);
      const seen: StoredCommit[] = [];
      for (let isOver = false; !isOver;) {
        const isComplete = log.commits.length === 100;
        const batch = await tail.read({ workspace }, seen.at(-1)?.position ?? start);
        seen.push(...batch);
        isOver = isComplete && batch.length === 0;
        while (dice.chance(0.7)) await nextTurn();
      }
      const positions = (commits: StoredCommit[]) => commits.map(({ position }) => position);
      expect(positions(seen)).toEqual(positions(log.within({ workspace }, start)));
    };
    const writer = async () => {
      for (; log.commits.length < 100; await nextTurn()) add();
    };
    await Promise.all([writer(), ...['a', 'a', 'b', 'c', 'none'].map(reader)]);
  },
);

test('many readers at the end cost one read', async () => {
  const log = aLog(new Dice(1));
  const tail = new SharedTail(log);
  for (const workspace of ['a', 'a', 'a']) log.add(workspace);
  const batches = await Promise.all([1, 2, 3].map(() => tail.read({ workspace: 'a' }, 2)));
  expect(batches).toEqual(Array(3).fill([log.commits[2]]));
  expect(log.reads).toBe(1);
});
