import { clip } from '@cadre/domain';
import type { Report } from '../report.js';
import type { ReviewTask } from '../runtime-port.js';
import { askedIn, transcript } from './issue-text.js';
import { choose, type LocalModel, prose } from './local-model.js';

/** The diff is never cut to fit: a verdict on part of a change would pass for one on all of it. */
export async function review(model: LocalModel, task: ReviewTask): Promise<Report> {
  const issue = `Task: ${askedIn(task.issue)}`;
  if (task.purpose === 'answer') {
    const summary = await prose(model, {
      system: 'Reply briefly to the last comment on a task.',
      turns: [`${clip(issue, 3000)}\n\nComments:\n${transcript(task.comments).slice(-3000)}`],
      maxTokens: 160,
    });
    return { outcome: 'done', summary };
  }

  const system = 'You review changes to code.';
  const change = task.diff
    ? `Change:\n\`\`\`diff\n${task.diff.replace(/^(diff --git|index) .*\n/gm, '').trimEnd()}\n\`\`\``
    : `No file was changed. The author says: ${task.summary}`;
  const asked = task.feedback.slice(-1).map((text) => `Asked for earlier: ${clip(text, 600)}`);
  const turns = [
    [
      issue,
      ...asked,
      change,
      checkOf(task),
      'Does this change do what the task asks? Answer Yes or No.',
    ].join('\n\n'),
  ];
  const verdict = await choose(model, { system, turns }, ['Yes', 'No']);
  const summary = await prose(model, {
    system,
    turns: [
      ...turns,
      verdict,
      verdict === 'Yes' ? 'Say why, in one sentence.' : 'Say what must be fixed, in one sentence.',
    ],
    stop: ['\n'],
    maxTokens: 80,
  });
  return { outcome: 'done', verdict: verdict === 'Yes' ? 'approve' : 'request_changes', summary };
}

function checkOf({ check }: ReviewTask): string {
  if (!check) return 'No tests were run.';
  return check.passed
    ? 'With the change, the tests pass.'
    : `With the change, the tests fail:\n${check.output.slice(-800)}`;
}
