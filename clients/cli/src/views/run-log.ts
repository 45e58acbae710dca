import { type Run, RunSchema } from '@cadre/contracts';
import { facts, indent, lines, paragraphs } from '../terminal/layout.js';
import { bold } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { runFacts } from './issue.js';
import { messageJson } from './message-json.js';

export const runLogView: View<{ run: Run; transcript: string }[]> = {
  json: (runs) =>
    runs.map(({ run, transcript }) => ({ ...messageJson(RunSchema, run), transcript })),
  text: (runs) =>
    paragraphs(
      ...runs.map(({ run, transcript }) =>
        lines(bold(facts(...runFacts(run))), indent(transcript, '  │ '), indent(run.summary)),
      ),
    ) || 'No runs yet.',
};
