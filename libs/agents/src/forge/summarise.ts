import { clip, listed } from '@cadre/domain';
import type { Report } from '../report.js';
import type { ReportTask } from '../runtime-port.js';
import { type LocalModel, prose } from './local-model.js';

export async function summarise(model: LocalModel, task: ReportTask): Promise<Report> {
  // Whatever the record says, a small model reports that the request was carried out.
  if (task.undone.length > 0)
    return { outcome: 'done', summary: `Not done: ${listed(task.undone)}.` };
  const summary = await prose(model, {
    system: 'You report on finished work. State only what the record says.',
    turns: [
      `Request: ${clip(task.request, 1000)}\n\nRecord:\n${clip(task.facts, 4000)}\n\nIn one or two sentences, what happened?`,
    ],
    stop: ['\n'],
    maxTokens: 80,
  });
  return { outcome: 'done', summary };
}
