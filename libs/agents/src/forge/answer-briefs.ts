import { clip } from '@cadre/domain';
import type { Report } from '../report.js';
import type { BriefTask } from '../runtime-port.js';
import { transcript } from './issue-text.js';
import { type LocalModel, prose } from './local-model.js';

/** Each brief gets words of its own. A small model is never asked to delegate, file issues or act. */
export async function answerBriefs(model: LocalModel, task: BriefTask): Promise<Report> {
  const memory = transcript(task.memory).slice(-1500);
  const answers: string[] = [];
  for (const { id, from, text, issue, diff } of task.briefs) {
    const parts = [
      memory && `Earlier:\n${memory}`,
      issue && `Issue: ${clip(issue, 1000)}`,
      diff && `Work so far:\n${clip(diff, 2500)}`,
      `${from} asks: ${clip(text, 2000)}`,
    ];
    const answer = await prose(model, {
      system: 'Answer a colleague briefly, from what is shown. If it does not tell, say so.',
      turns: [parts.filter(Boolean).join('\n\n')],
      maxTokens: 160,
    });
    answers.push(task.briefs.length > 1 ? `${id}: ${answer}` : answer);
  }
  return { outcome: 'done', summary: answers.join('\n\n') };
}
