import { scopeOf } from '@cadre/testing';
import { describe, expect, test } from 'vitest';
import { simulate } from './simulate.js';
import type { World } from './world.js';

const SEEDS = 500;

test(`every guarantee holds, and everything settles, for ${SEEDS} seeds`, async () => {
  const happened = new Set<string>();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { violation, events, faults } = await simulate(seed);
    expect(violation, `seed ${seed}; \`npm run simulate -- ${seed}\` shows it`).toBeUndefined();
    for (const each of [...events, ...Object.keys(faults)]) happened.add(each);
  }
  const work = ['planClosed', 'blockerCleared', 'issueReturned', 'decisionMade', 'issueLanded'];
  const delegation = ['reportReceived', 'errandEnded'];
  const faults = ['duplicate', 'stale read', 'lost reply', 'crash', 'freeze', 'cut', 'shutdown'];
  expect([...happened]).toEqual(expect.arrayContaining([...work, ...delegation, ...faults]));
}, 900_000);

test('a seed gives the same log, byte for byte, whatever ran before it', async () => {
  const digests = [];
  for (const seed of [7, 8, 7]) digests.push((await simulate(seed)).digest);
  expect(digests[2]).toBe(digests[0]);
  expect(digests[1]).not.toBe(digests[0]);
});

describe('it notices', () => {
  const sources = (world: World) => Object.values(world.sources);

  test.each<[string, RegExp, (world: World) => void]>([
    [
      'a store that ignores expectations',
      /was claimed while|twice/,
      ({ log }) => {
        const append = log.append.bind(log);
        log.append = (commit) => append(commit, log.stream(scopeOf(commit)).at(-1)?.position ?? 0);
      },
    ],
    [
      'a mirror that forgets what it holds',
      /is done, but no commit of its own/,
      (world) => sources(world).forEach((source) => (source.contains = () => false)),
    ],
    [
      'a push that expects no old tip',
      /dropped a commit/,
      (world) =>
        sources(world).forEach((source) => {
          const publish = source.publish.bind(source);
          source.publish = (_, newTip) => publish(source.tip, newTip);
        }),
    ],
    [
      'a bus that loses a delivery now and then',
      /^stuck/,
      ({ deliveries, dice }) => {
        const deliver = deliveries.deliver.bind(deliveries);
        deliveries.deliver = (...delivery) => void (dice.chance(0.1) || deliver(...delivery));
      },
    ],
    [
      'a heartbeat that never expires',
      /^stuck/,
      ({ beats }) => (beats.set = (worker) => Map.prototype.set.call(beats, worker, Infinity)),
    ],
  ])('%s', async (_, wanted, sabotage) => {
    let violation = '';
    for (let seed = 1; seed <= SEEDS && !wanted.test(violation); seed++)
      violation = (await simulate(seed, { sabotage })).violation ?? '';
    expect(violation).toMatch(wanted);
  });
});
