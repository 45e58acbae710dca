import { expect, test } from 'vitest';
import { ScriptedModel } from './scripted-model.test-support.js';
import { summarise } from './summarise.js';

test.each([
  [[], 'Names are trimmed.'],
  [['i-1'], 'Not done: i-1.'],
])('with %j undone, the report says "%s"', async (undone, summary) => {
  const model = new ScriptedModel(['Names are trimmed.']);
  const task = { kind: 'report' as const, request: 'Trim names', facts: 'The facts.', undone };
  expect(await summarise(model, task)).toEqual({ outcome: 'done', summary });
});
