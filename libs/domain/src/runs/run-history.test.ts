import { RunKind, RunOutcome } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { usageOf } from './run-history.js';

const run = (figures: object) => ({
  ...{ id: '', name: '', member: '', runtime: '', summary: '', escalation: false },
  kind: RunKind.EXECUTE,
  outcome: RunOutcome.DONE,
  record: { model: '', promptBlob: '', transcriptBlob: '', durationMs: 10, ...figures },
});

test('usage is summed, and says how many runs have no price', () => {
  const runs = [
    run({ inputTokens: 5, outputTokens: 2, costUsd: 0.5 }),
    run({ outputTokens: 3 }),
    run({ costUsd: 0 }),
  ];
  expect(usageOf(runs)).toEqual({
    runs: 3,
    unpricedRuns: 1,
    tokens: 10,
    costUsd: 0.5,
    durationMs: 30,
  });
});

test('what no run reported is unknown, not zero', () => {
  expect(usageOf([run({})])).toMatchObject({ tokens: undefined, costUsd: undefined });
});
