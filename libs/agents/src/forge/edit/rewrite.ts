import { posix } from 'node:path';
import type { LocalModel, Question } from '../local-model.js';
import { fitAnswer } from './fit-answer.js';
import type { Clues, Region } from './regions.js';
import { dedent, marginOf, type TextFile } from './text-file.js';

export type Rewrite = { readonly content: string } | { readonly fault: string };

export interface Manner extends Pick<Question, 'temperature' | 'seed'> {
  /** Told to leave the rest alone, a small model makes smaller edits, and sometimes none. */
  readonly restrained: boolean;
}

const SYSTEM = 'You are an expert programmer.';
const RESTRAINT = 'Make the change that the task asks for, and keep everything else as it is.';

const LANGUAGES: Record<string, string> = {
  js: 'javascript',
  mjs: 'javascript',
  cjs: 'javascript',
  ts: 'typescript',
  py: 'python',
  rb: 'ruby',
  rs: 'rust',
  md: 'markdown',
};

/** Small models do best writing a region out again as plain text. Cadre works out what changed. */
export async function rewrite(
  model: LocalModel,
  file: TextFile,
  region: Region,
  clues: Clues,
  { restrained, ...sampling }: Manner,
): Promise<Rewrite> {
  const { start, end } = region.kind === 'new function' ? region.example : region;
  const margin = marginOf(file.lines.slice(start, end));
  const shown = dedent(file.lines.slice(start, end)).join('\n');

  // A small model closes a longer run of backticks with three all the same.
  const fence = shown.includes('```') ? '~~~~' : '```';
  const extension = posix.extname(file.path).slice(1);
  const opening = `${fence}${LANGUAGES[extension] ?? extension}\n`;
  const { failure } = clues;
  const parts = [
    region.kind !== 'new file' &&
      `${region.kind === 'file' ? '' : 'From '}${file.path}:\n${opening}${shown}\n${fence}`,
    failure?.test && `This test fails:\n${opening}${failure.test}\n${fence}`,
    failure && `Errors:\n${failure.message}`,
    `Task: ${clues.task}`,
    instruction(file, region),
  ];
  const answer = await model.ask({
    system: restrained ? `${SYSTEM} ${RESTRAINT}` : SYSTEM,
    turns: [parts.filter(Boolean).join('\n\n')],
    prefill: opening,
    stop: [`\n${fence}`],
    maxTokens: Math.ceil(shown.length / 2) + (region.kind === 'new file' ? 800 : 300),
    ...sampling,
  });
  if (answer.truncated) return { fault: `its rewrite of ${file.path} did not end` };

  const lines = fitAnswer(answer.text, file, region, clues.task);
  if (typeof lines === 'string') return { fault: `its rewrite of ${file.path} ${lines}` };
  return {
    content: file.replace(
      region,
      lines.map((line) => line && margin + line),
    ),
  };
}

function instruction({ path }: TextFile, region: Region): string {
  switch (region.kind) {
    case 'new file':
      return `Write the new file ${path}.`;
    case 'file':
      return `Write the whole of ${path} with this change made.`;
    case 'passage':
      return 'Write these lines again with this change made.';
    case 'function':
      return `Write the function ${region.name} with this change made.`;
    case 'new function':
      return `Write only the new function ${region.name}, in the same style.`;
  }
}
