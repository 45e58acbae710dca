import { type Definition, findDefinitions } from './definitions.js';
import type { Failure } from './failure.js';
import type { Span, TextFile } from './text-file.js';
import { identifiersIn, shareOf, wordsIn } from './words.js';

/** What the model is asked to write. */
export type Region = Span &
  (
    | { readonly kind: 'new file' | 'file' | 'passage' }
    | { readonly kind: 'function'; readonly name: string; readonly head: number }
    | { readonly kind: 'new function'; readonly name: string; readonly example: Span }
  );

export interface Clues {
  readonly task: string;
  readonly failure: Failure | undefined;
}

/** Past this a small model loses lines as it copies them. */
const SMALL_FILE_CHARACTERS = 2400;
const PASSAGE_LINES = 12;

/** The least that has to be rewritten. Undefined when nothing in a large file bears on the task. */
export function chooseRegion(file: TextFile, clues: Clues): Region | undefined {
  const whole = { start: 0, end: file.lines.length };
  if (file.content === undefined) return { kind: 'new file', ...whole };

  const definitions = rank(file, clues);
  const name = functionToAdd(clues.task);
  const example = definitions.find(({ head }) => /^\S/.test(file.lines[head] ?? ''));
  const small = file.content.length <= SMALL_FILE_CHARACTERS;
  const listsExports = /^(module\.exports|export \{|__all__)/m.test(file.content);
  if (name && example && !identifiersIn(file.content).has(name) && !(small && listsExports)) {
    return { kind: 'new function', name, example, start: example.end, end: example.end };
  }

  const [best, second] = definitions;
  const standsOut = best && best.score >= 1 && best.score - (second?.score ?? 0) >= 1;
  if (standsOut && !(small && (name ?? reachesBeyond(clues.task))))
    return { kind: 'function', ...best };
  if (small) return { kind: 'file', ...whole };

  const passage = bestPassage(file, clues.task);
  const around =
    passage && definitions.find(({ start, end }) => start <= passage.line && passage.line < end);
  if (around) return { kind: 'function', ...around };
  return passage && { kind: 'passage', ...passage };
}

/** How strongly the clues point into a file. */
export function relevanceOf(file: TextFile, clues: Clues): number {
  const [best] = rank(file, clues);
  return (
    (best?.score ?? 0) + shareOf(wordsIn(clues.task), wordsIn(`${file.path} ${file.content ?? ''}`))
  );
}

function rank(file: TextFile, { task, failure }: Clues): (Definition & { score: number })[] {
  const named = identifiersIn(task);
  const exercised = identifiersIn(`${failure?.test ?? ''} ${failure?.message ?? ''}`);
  const words = wordsIn(task);
  return findDefinitions(file.lines)
    .map((definition) => {
      const score =
        Number(named.has(definition.name)) +
        Number(exercised.has(definition.name)) +
        shareOf(wordsIn(definition.name), words) +
        shareOf(words, wordsIn(file.text(definition)));
      return { ...definition, score };
    })
    .sort((a, b) => b.score - a.score);
}

function functionToAdd(task: string): string | undefined {
  const request =
    /\b(?:add|create|write|implement)\s+(?:(?:an?|the|new|exported|helper)\s+)*(?:function\s+(?:called\s+|named\s+)?`?(?!(?:that|to|which|for|in)\b)([\w$]+)|`?([\w$]+)(?:\(|`?\s+function\b))/i;
  const [, afterKeyword, alone] = request.exec(task) ?? [];
  const name = afterKeyword ?? alone;
  return name && /^(an?|the|new|helper)$/i.test(name) ? undefined : name;
}

/** Such work seldom stays within the function that it names. */
function reachesBeyond(task: string): boolean {
  return /\b(renam|import|extract|move|delete|everywhere|constant|new (function|method|class))|\b(add|remove) (an? |the )?(\S+ )?(function|method|class)/i.test(
    task,
  );
}

/** The paragraph around the line that shares most words with the task. */
function bestPassage({ lines }: TextFile, task: string): (Span & { line: number }) | undefined {
  const words = wordsIn(task);
  let best = { line: -1, share: 0 };
  for (const [line, text] of lines.entries()) {
    const share = shareOf(words, wordsIn(text));
    if (share > best.share) best = { line, share };
  }
  const { line } = best;
  if (line < 0) return undefined;
  let [start, end] = [line, line + 1];
  while (line - start < PASSAGE_LINES / 2 && lines[start - 1]?.trim()) start--;
  while (end - line < PASSAGE_LINES / 2 && lines[end]?.trim()) end++;
  return { start, end, line };
}
