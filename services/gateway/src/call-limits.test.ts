import { Refusal } from '@cadre/domain';
import { expect, test } from 'vitest';
import { CallLimits, RateLimited } from './call-limits.js';

function limitsOf(variables: Record<string, string>) {
  const clock = { now: 0 };
  return { clock, limits: new CallLimits(variables, () => clock.now) };
}

/** How many go through, and the wait that the first refusal names. */
async function untilRefused(attempt: () => unknown) {
  for (let passed = 0; passed < 20_000; passed++) {
    const error = await (async () => attempt())().catch((error: unknown) => error);
    if (error instanceof RateLimited) return [passed, error.retryAfterMs];
  }
  return 'never';
}

test("a caller gets ten seconds' worth at once, then the rate, and takes nothing from others", async () => {
  const { clock, limits } = limitsOf({ CADRE_API_RATE: '4' });
  expect(await untilRefused(() => limits.countCall('ann'))).toEqual([40, 250]);
  expect(await untilRefused(() => limits.countCall('bob'))).toEqual([40, 250]);
  clock.now += 1_100;
  expect(await untilRefused(() => limits.countCall('ann'))).toEqual([4, 150]);
  clock.now += 3_600_000;
  expect(await untilRefused(() => limits.countCall('ann'))).toEqual([40, 250]);
});

test('there is a limit by default, none at 0, and no other kind of value', async () => {
  const [usual, none] = [limitsOf({}), limitsOf({ CADRE_API_RATE: '0' })];
  expect(await untilRefused(() => usual.limits.countCall('ann'))).toEqual([10_000, 1]);
  expect(await untilRefused(() => none.limits.countCall('ann'))).toBe('never');
  expect(() => limitsOf({ CADRE_API_RATE: '10/s' })).toThrow('CADRE_API_RATE');
});

test('wrong tokens stop being looked up, but known ones from the same address still pass', async () => {
  const { limits } = limitsOf({ CADRE_API_FAILURE_RATE: '1' });
  let lookups = 0;
  const call = (address: string, bearer: string) =>
    limits.authenticating(address, bearer, async () => {
      lookups++;
      if (bearer !== 'right') throw new Refusal('unauthenticated', 'no');
      return { user: 'ann' };
    });
  await call('proxy', 'right');
  await limits.authenticating('proxy', 'wrong', async () => ({ user: '' }));

  expect(await untilRefused(() => call('proxy', 'wrong'))).toEqual([10, 1_000]);
  expect(lookups).toBe(11);
  expect(await call('proxy', 'right')).toEqual({ user: 'ann' });
  await expect(call('elsewhere', 'wrong')).rejects.toThrow(Refusal);
});

test('streams are limited for each caller and in all, until they end', async () => {
  const { limits } = limitsOf({ CADRE_API_STREAMS: '2' });
  const ends = new AbortController();
  let others = 0;
  expect(await untilRefused(() => limits.holdStream('ann', ends.signal))).toEqual([2, 1_000]);
  expect(
    await untilRefused(() => limits.holdStream(`user ${others++}`, new AbortController().signal)),
  ).toEqual([30, 1_000]);
  ends.abort();
  expect(await untilRefused(() => limits.holdStream('ann', new AbortController().signal))).toEqual([
    2, 1_000,
  ]);
});
