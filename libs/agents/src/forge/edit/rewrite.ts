import { posix } from 'node:path';
import type { LocalModel, Question } from '../local-model.js';
import { findDefinitions } from './definitions.js';
import type { Clues, Region } from './regions.js';
import { indentOf, type TextFile } from './text-file.js';
import { identifiersIn } from './words.js';

export type Rewrite = { readonly content: string } | { readonly fault: string };

const SYSTEM =
  'You are an expert programmer. Make the change that the task asks for, and keep everything else as it is.';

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
  sampling: Pick<Question, 'temperature' | 'seed'>,
): Promise<Rewrite> {
  const { start, end } = region.kind === 'new function' ? region.example : region;
  const margin = marginOf(file.lines.slice(start, end));
  const shown = file.lines
    .slice(start, end)
    .map((line) => line.slice(margin.length))
    .join('\n');

  const longestRun = Math.max(2, ...(shown.match(/`{3,}/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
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
    system: SYSTEM,
    turns: [parts.filter(Boolean).join('\n\n')],
    prefill: opening,
    stop: [`\n${fence}`],
    maxTokens: Math.ceil(shown.length / 2) + (region.kind === 'new file' ? 800 : 300),
    ...sampling,
  });
  if (answer.truncated) return { fault: `its rewrite of ${file.path} did not end` };

  const lines = fit(
    answer.text
      .replace(/^\s*\n/, '')
      .trimEnd()
      .split(/\r?\n/),
    file,
    region,
    clues.task,
  );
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

/** The lines of an answer that belong in the region, or what is wrong with it. */
function fit(lines: string[], file: TextFile, region: Region, task: string): string[] | string {
  if (lines.join('') === '') return 'was empty';
  const before = file.lines.slice(region.start, region.end);
  const known = new Set(before.map((line) => line.trim()));
  if (lines.some((line) => ELISION.test(line) && !known.has(line.trim()))) return 'left code out';

  const written = findDefinitions(lines);
  if (region.kind === 'function' || region.kind === 'new function') {
    // Models like to add a demonstration, or to repeat what they were shown.
    const own = written.find(({ name }) => name === region.name) ?? renamed(written, file, task);
    if (!own) return `has no ${region.name}`;
    if (region.kind === 'new function')
      return [...gapBefore(file), ...lines.slice(own.start, own.end)];
    if (/\b(comments?|doc\w*|jsdoc|decorat\w+|annotat\w+)\b/i.test(task))
      return lines.slice(own.start, own.end);
    const margin = marginOf(before).length;
    const preamble = file.lines.slice(region.start, region.head).map((line) => line.slice(margin));
    const exported = /^export (default )?/.exec(file.lines[region.head] ?? '')?.[0] ?? '';
    const [head = '', ...body] = lines.slice(own.head, own.end);
    const keepsExport = head.startsWith('export ') || /\bexport/i.test(task);
    return [...preamble, keepsExport ? head : exported + head, ...body];
  }

  const mayGo = /\b(remov|delet|drop|renam|replac|inlin)/i.test(task)
    ? identifiersIn(task)
    : new Set();
  const lost = findDefinitions(before).find(
    ({ name }) => !mayGo.has(name) && !written.some((each) => each.name === name),
  );
  if (lost) return `lost ${lost.name}`;
  const filled = (each: string[]): number => each.filter((line) => line.trim()).length;
  if (mayGo.size === 0 && filled(lines) < filled(before) / 2) return 'lost most of its lines';

  const leading = before.slice(
    0,
    Math.max(
      0,
      before.findIndex((line) => line.trim()),
    ),
  );
  const trailing = before.slice(before.findLastIndex((line) => line.trim()) + 1);
  return [...leading, ...lines, ...trailing];
}

const ELISION =
  /^\s*(\/\/|#|\/\*)\s*(\.\.\.|…|(the )?rest of|(existing|other|remaining) (code|functions|methods))/i;

/** A function under a new name that the task gives. */
function renamed<Named extends { name: string }>(
  written: Named[],
  file: TextFile,
  task: string,
): Named | undefined {
  if (!/\brenam/i.test(task)) return undefined;
  const taken = new Set(findDefinitions(file.lines).map(({ name }) => name));
  return written.find(({ name }) => identifiersIn(task).has(name) && !taken.has(name));
}

function gapBefore({ path }: TextFile): string[] {
  return path.endsWith('.py') ? ['', ''] : [''];
}

/** The indentation that all the lines share. The model writes better without it. */
function marginOf(lines: string[]): string {
  const filled = lines.filter((line) => line.trim());
  const margin = indentOf(filled[0] ?? '');
  return filled.every((line) => line.startsWith(margin)) ? margin : '';
}
