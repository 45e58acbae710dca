import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Rounds } from './rounds.js';

function heldRounds() {
  const begun: { items: string[]; end: (outcome: string | Promise<never>) => void }[] = [];
  const rounds = new Rounds<string, string>(
    (items) => new Promise((end) => begun.push({ items: [...items], end })),
  );
  return { rounds, begun, items: () => begun.map(({ items }) => items.join('')) };
}

test('those who ask in one turn share a round, and each key has its own', async () => {
  const { rounds, begun, items } = heldRounds();
  const results = [rounds.join('x', 'a'), rounds.join('y', 'b'), rounds.join('x', 'c')];
  await nextTurn();
  expect(items()).toEqual(['ac', 'b']);
  begun.forEach(({ end }, index) => end(`round ${index}`));
  expect(await Promise.all(results)).toEqual(['round 0', 'round 1', 'round 0']);
});

test('those who come during a round share the next, even if it fails', async () => {
  const { rounds, begun, items } = heldRounds();
  const first = rounds.join('x', 'a');
  await nextTurn();
  const later = [rounds.join('x', 'b')];
  await nextTurn();
  later.push(rounds.join('x', 'c'));
  expect(items()).toEqual(['a']);

  begun[0]!.end(Promise.reject(new Error('away')));
  await expect(first).rejects.toThrow('away');
  await nextTurn();
  expect(items()).toEqual(['a', 'bc']);
  begun[1]!.end('done');
  expect(await Promise.all(later)).toEqual(['done', 'done']);
});
