import { Refusal } from '@cadre/domain';
import type { Answer, LocalModel, Question } from '../local-model.js';
import { fitAnswer } from './fit-answer.js';
import type { Clues } from './places.js';
import type { Region } from './regions.js';
import { dedent, marginOf, type TextFile } from './text-file.js';
import { isAboutComments, reindented } from './unasked.js';
import { wholeName } from './words.js';

export interface Brief extends Clues, Pick<Question, 'temperature' | 'seed'> {
  /** Code that the change may depend on, most telling first. */
  readonly background: string[];
}

const SYSTEM = 'You are an expert programmer.';
const RESTRAINT = 'Make the change that the task asks for, and keep everything else as it is.';
const FIRST_WORD = /^(import|export|package|from|def|class|const|function|\/\/|\/\*\*)(?=\s|$)/;
/** After a blank line, any of these at the margin starts something that is not the function. */
const BEYOND_FUNCTION = Array.from('abcdefghijklmnopqrstuvwxyz#/@', (first) => `\n\n${first}`);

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

/** Small models do best writing a region out again as plain text. Gives the new file, or what went wrong. */
export async function rewrite(
  model: LocalModel,
  file: TextFile,
  region: Region,
  brief: Brief,
): Promise<TextFile | string> {
  const { start, end } = region.kind === 'new function' ? region.example : region;
  const margin = marginOf(file.lines.slice(start, end));
  const shown = dedent(file.lines.slice(start, end)).join('\n');
  const head = headOf(file, region, brief.task);

  const answer = await askWithinBudget(model, brief.background, (background) => {
    // A small model closes a longer run of backticks with three all the same.
    const fence = shown.includes('```') ? '~~~~' : '```';
    const opening = `${fence}${LANGUAGES[file.extension] ?? file.extension}\n`;
    const block = (code: string): string => `${opening}${code}\n${fence}`;
    const { failure, task, temperature = 0, seed = 0 } = brief;
    // The code comes before what changes between tries, so that it need not be read again.
    const parts = [
      background.length > 0 && `Related code:\n${block(background.join('\n\n'))}`,
      region.kind !== 'new file' &&
        `${region.kind === 'file' ? '' : 'From '}${file.path}:\n${block(shown)}`,
      failure?.test && `This test fails:\n${block(failure.test)}`,
      failure && `Errors:\n${failure.message}`,
      `Task: ${task}`,
      instruction(file, region),
    ];
    return {
      system:
        region.kind === 'file' || region.kind === 'passage' ? `${SYSTEM} ${RESTRAINT}` : SYSTEM,
      turns: [parts.filter(Boolean).join('\n\n')],
      prefill: opening + head,
      stop: [
        `\n${fence}`,
        ...(head && 'name' in region
          ? BEYOND_FUNCTION.filter((stop) => !shown.includes(stop))
          : []),
      ],
      maxTokens: Math.ceil(shown.length / 2) + (region.kind === 'new file' ? 800 : 250),
      temperature,
      seed,
    };
  });
  if (answer.truncated) return `its rewrite of ${file.path} did not end`;

  const asWritten = (head + answer.text).trimEnd().split(/\r?\n/);
  const keepsIndent = !file.isProse && !/\b(indent\w*|tabs?)\b/i.test(brief.task);
  const written = keepsIndent ? reindented(shown.split('\n'), asWritten) : asWritten;
  const lines = fitAnswer(written, file, region, brief.task);
  if (typeof lines === 'string') return `its rewrite of ${file.path} ${lines}`;
  return file.with(
    region,
    lines.map((line) => line && margin + line),
  );
}

/** The model counts the tokens. Background is dropped until a question fits, and the region never is. */
async function askWithinBudget(
  model: LocalModel,
  background: string[],
  question: (background: string[]) => Question,
): Promise<Answer> {
  try {
    return await model.ask(question(background));
  } catch (error) {
    const isTooLarge = error instanceof Refusal && error.code === 'over_limit';
    if (!isTooLarge || background.length === 0) throw error;
    return askWithinBudget(model, background.slice(0, -1), question);
  }
}

/**
 * How the answer is begun. After a function's name it skips the comment and stays on task, and after
 * a file's first word it writes the code, not remarks such as "existing code".
 */
function headOf(file: TextFile, region: Region, task: string): string {
  if (region.kind === 'file' && !file.isProse && !isAboutComments(task) && !/\bimport/i.test(task))
    return FIRST_WORD.exec(file.lines[0] ?? '')?.[0] ?? '';
  if (region.kind !== 'function' && region.kind !== 'new function') return '';
  if (isAboutComments(task) || /\b(renam|async|export|static|private|public|receiver)/i.test(task))
    return '';
  const model = region.kind === 'function' ? region : region.example;
  const line = file.lines[model.head]?.trimStart() ?? '';
  const modifiers = line.slice(0, line.search(wholeName(model.name)));
  const kept =
    region.kind === 'function'
      ? modifiers
      : modifiers.replace(/\b(async|get|set|static|private|default) /g, '');
  return kept + region.name;
}

function instruction({ path, isProse }: TextFile, region: Region): string {
  switch (region.kind) {
    case 'new file':
      return `Write the new file ${path}.`;
    case 'file':
      return `Write the complete ${isProse ? 'text' : 'code'} again with this change made.`;
    case 'passage':
      return 'Write these lines again with this change made.';
    case 'function':
      return `Write the function ${region.name} with this change made.`;
    case 'new function':
      return `Write only the new function ${region.name}, in the same style.`;
  }
}
