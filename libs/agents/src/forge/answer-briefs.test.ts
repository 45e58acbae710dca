import { expect, test } from 'vitest';
import { answerBriefs } from './answer-briefs.js';
import { ScriptedModel } from './scripted-model.test-support.js';

test('each brief of a batch is answered from its own facts, in one report that closes them all', async () => {
  const model = new ScriptedModel(['It is 81.', 'Yes.']);
  const report = await answerBriefs(model, {
    kind: 'brief',
    briefs: [
      { id: 'rq-1', from: 'web', text: 'Which port?', issue: '', diff: '+port = 81' },
      { id: 'rq-2', from: 'docs', text: 'Is it public?', issue: '', diff: '' },
    ],
    ...{ held: [], memory: [], actions: [], sources: [] },
  });
  expect(report).toEqual({ outcome: 'done', summary: 'rq-1: It is 81.\n\nrq-2: Yes.' });
  expect(model.prompts.map((prompt) => prompt.includes('port = 81'))).toEqual([true, false]);
});
