import { expect, test } from 'vitest';
import type { ReviewTask } from '../runtime-port.js';
import { review } from './review.js';
import { ScriptedModel } from './scripted-model.test-support.js';

const task: ReviewTask = {
  author: 'dev',
  kind: 'review',
  purpose: 'review',
  issue: { id: 'A-1', title: 'Trim names', body: '', writePaths: [] },
  comments: [{ author: 'user', text: 'Tabs too?' }],
  feedback: [],
  summary: '',
  diff: `${'+name.trim()\n'.repeat(2000)}+the last line`,
};

test.each([
  ['Yes', 'approve'],
  ['No', 'request_changes'],
])('%s, given by grammar on the whole diff, is the verdict %s', async (answer, verdict) => {
  const model = new ScriptedModel([answer, { text: 'A reason. And then it ran', truncated: true }]);
  expect(await review(model, task)).toEqual({ outcome: 'done', verdict, summary: 'A reason.' });
  expect(model.questions[0]!.grammar).toBe('root ::= "Yes" | "No"');
  expect(model.prompts[0]).toContain(task.diff);
});

test('a mention before there is a change gets an answer and no verdict', async () => {
  const model = new ScriptedModel(['Yes, tabs too.']);
  expect(await review(model, { ...task, purpose: 'answer' })).toEqual({
    outcome: 'done',
    summary: 'Yes, tabs too.',
  });
  expect(model.prompts[0]).toContain('Tabs too?');
});
