import { blockEnd } from './definitions.js';
import { indentOf, type Span, type TextFile } from './text-file.js';
import { shareOf, wordsIn } from './words.js';

const PASSAGE_LINES = 12;

/** The paragraph around the line that shares most words with the task. In code, it holds whole blocks. */
export function bestPassage(
  file: TextFile,
  within: Span,
  task: string,
): (Span & { line: number }) | undefined {
  const { lines } = file;
  const words = wordsIn(task);
  let best = { line: -1, share: 0 };
  for (let line = within.start; line < within.end; line++) {
    const share = shareOf(words, wordsIn(lines[line] ?? ''));
    if (share > best.share) best = { line, share };
  }
  if (best.line < 0) return undefined;
  const line = file.isProse ? best.line : shortBlockAround(lines, best.line, within);
  const margin = indentOf(lines[line] ?? '');
  const isSibling = (at: number): boolean => {
    const text = lines[at] ?? '';
    if (at < within.start || at >= within.end || text.trim() === '') return false;
    return file.isProse || (indentOf(text) === margin && !/^\s*[)\]}]/.test(text));
  };
  const after = (at: number): number => (file.isProse ? at + 1 : blockEnd(lines, at));
  let [start, end] = [line, after(line)];
  while (line - start < PASSAGE_LINES / 2 && isSibling(start - 1)) start--;
  while (isSibling(end) && after(end) - line <= PASSAGE_LINES / 2) end = after(end);
  return { start, end, line };
}

/** The first line of the outermost block around a line that is still short. */
function shortBlockAround(lines: string[], line: number, within: Span): number {
  const { length } = indentOf(lines[line] ?? '');
  const head = lines.findLastIndex(
    (text, at) => at < line && /^\s*\w/.test(text) && indentOf(text).length < length,
  );
  const isShort = head >= within.start && blockEnd(lines, head) - head <= 2 * PASSAGE_LINES;
  return isShort ? shortBlockAround(lines, head, within) : line;
}
