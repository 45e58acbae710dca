import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Story } from '../scenario.test-support.js';
import {
  draw,
  isExhausted,
  ledgerAggregate,
  passedCap,
  reserve,
  settle,
  type Ledger,
} from './ledger.js';

class Account extends Story<Ledger> {
  reserves(run: string, usd: number, cap = 20) {
    return this.when((ledger) => reserve(ledger, cap, { run, worker: 'worker', usd }));
  }

  settles(run: string, usd: number) {
    return this.when((ledger) => settle(ledger, run, usd));
  }
}
const account = () => new Account(ledgerAggregate, 'e-1');

test.each([
  [10, 20, 2],
  [0.1, 0.3, 3],
])('of twenty runs at $%d with $%d, %i are admitted', (usd, cap, admitted) => {
  const ledger = account();
  for (let run = 0; run < 20; run++) ledger.reserves(`r${run}`, usd, cap);
  expect(ledger.state.reserved).toHaveLength(admitted);
});

test('a run reserves and settles once, and what it did not spend is free again', () => {
  const ledger = account().reserves('a', 10).reserves('a', 10).settles('a', 3).settles('a', 3);
  expect(ledger.state).toMatchObject({ spent: 3, reserved: [] });
});

test('a run whose worker is lost is charged what it had drawn', () => {
  const ledger = account().reserves('a', 10);
  for (const usd of [4, 2]) ledger.when((state) => draw(state, 'a', usd));
  expect(ledger.settles('a', 0).state).toMatchObject({ spent: 4, reserved: [] });
});

test('the last run gets what is left, and then the budget is exhausted', () => {
  const ledger = account().reserves('a', 20).settles('a', 16).reserves('b', 10);
  expect(ledger.state.reserved).toMatchObject([{ usd: 4 }]);
  expect(isExhausted(ledger.state, 20)).toBe(false);
  expect(isExhausted(ledger.settles('b', 3.999).state, 20)).toBe(true);
  expect(ledger.reserves('c', 10).last).toEqual([]);
  expect(ledger.reserves('c', 10, 50).state.reserved).toMatchObject([{ usd: 10 }]);
});

test('runs that keep to their reservations never pass the cap together', () => {
  const step = fc.record({
    run: fc.constantFrom('a', 'b', 'c', 'd'),
    cents: fc.integer({ min: 1, max: 1_500 }),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
      const ledger = account();
      for (const { run, cents } of steps) {
        const held = ledger.state.reserved.find((each) => each.run === run);
        const { state } = held
          ? ledger.settles(run, Math.min(held.usd, cents / 100))
          : ledger.reserves(run, cents / 100);
        expect(state.reserved.reduce((sum, { usd }) => sum + usd, state.spent)).toBeLessThan(
          20.001,
        );
      }
    }),
    { seed: 1 },
  );
});

test('a run is stopped past its cost, and where that is unknown past its tokens', () => {
  const cap = { usd: 1, tokens: 100 };
  expect(passedCap(cap, { costUsd: 1, inputTokens: 60, outputTokens: 40 })).toBeUndefined();
  expect(passedCap(cap, { costUsd: 1.01 })).toContain('$1.01');
  expect(passedCap(cap, { inputTokens: 60, outputTokens: 41 })).toContain('101 tokens');
});
