import { findDeclarations, findDefinitions } from './definitions.js';
import type { Failure } from './failure.js';
import type { Span, TextFile } from './text-file.js';
import { identifiersIn, looksLikeCode, shareOf, wholeName, wordsIn } from './words.js';

export interface Clues {
  readonly task: string;
  readonly failure: Failure | undefined;
  /** The name that the model chose, where the task's words pointed nowhere. */
  readonly chosen?: string | undefined;
}

/** A function, constant or type, and how strongly the clues point to it. */
export type Place = Span & { readonly name: string; readonly score: number } & (
    | { readonly kind: 'function'; readonly head: number; readonly owner: string }
    | { readonly kind: 'constant' | 'type' }
  );

/** The least score that is more than chance. */
export const LIKELY = 1;

const ABOUT_TYPES = /\b(fields?|property|attribute|variant|interface|enum|struct)\b/i;
const CITING =
  /\b(use|uses|using|reuse|call|calls|calling|through|via|like|unlike|of|as)( the)?( existing)?( \w+ (function|helper))? `?$/i;
const JOINING =
  /(\b(and|also|then)|[.;]) (also )?(make|have|update|change|let|fix|(use|call) it (in|from)|in) `?$/i;

/** Best first. A word counts for more the fewer places of the file hold it. */
export function rankPlaces(file: TextFile, { task, failure, chosen }: Clues): Place[] {
  if (file.isProse) return [];
  const places = [
    ...findDefinitions(file.lines).map((each) => ({ ...each, kind: 'function' as const })),
    ...findDeclarations(file.lines).map(({ isType, ...each }) => ({
      ...each,
      kind: isType ? ('type' as const) : ('constant' as const),
    })),
  ].map((place) => ({ place, words: wordsIn(file.text(place)) }));

  // A path chooses the file, and says nothing of the place in it.
  const text = task.replace(/\S+/g, (word) =>
    word.includes('/') && /\.\w/.test(word) ? '' : word,
  );
  const asked = wordsIn(text);
  const named = identifiersIn(text);
  const exercised = identifiersIn(`${failure?.test ?? ''} ${failure?.message ?? ''}`);
  const rarities = [...asked].map((word) => {
    const holders = places.filter(({ words }) => words.has(word)).length;
    return { word, rarity: holders && 1 / Math.sqrt(holders) };
  });
  const whole = Math.max(
    1,
    rarities.reduce((sum, { rarity }) => sum + rarity, 0),
  );

  return places
    .map(({ place, words }) => {
      const shared = rarities.reduce(
        (sum, { word, rarity }) => sum + (words.has(word) ? rarity : 0),
        0,
      );
      const name = wordsIn(place.name);
      const owner = place.kind === 'function' ? wordsIn(place.owner) : new Set<string>();
      const score =
        (named.has(place.name) ? mentionOf(place.name, text) : 0) +
        Number(exercised.has(place.name) || place.name === chosen) +
        shareOf(name, asked) * (name.size > 1 ? 1 : 0.7) +
        shareOf(owner, asked) / 2 +
        shared / whole;
      return { ...place, score: score * weightOf(place.kind, task) };
    })
    .sort((a, b) => b.score - a.score);
}

/** A type is mostly named only in passing, and a figure often belongs in a constant. */
function weightOf(kind: Place['kind'], task: string): number {
  if (kind === 'type') return ABOUT_TYPES.test(task) ? 1 : 0.1;
  return kind === 'constant' && /\b(to|be|is|wait|allow|keep) \d/i.test(task) ? 1.4 : 1;
}

/** What a task says first is usually what it is about, and what it says to use is not. */
function mentionOf(name: string, task: string): number {
  const at = task.search(wholeName(name));
  const before = task.slice(0, at);
  const isCode = looksLikeCode(name) || /[`.]$/.test(before) || task[at + name.length] === '(';
  const isSubject = /^(\w+ )?(the )?$/.test(before);
  if (!isCode && !isSubject) return 0.5;
  return CITING.test(before) ? 1 : 2.5 - at / task.length;
}

/** Whether the task asks for a change to this function too: "a and b", or "and use it in b". */
export function isAlsoMeant(name: string, first: string, task: string): boolean {
  return [...task.matchAll(wholeName(name, 'g'))].some(({ index }) => {
    const before = task.slice(0, index);
    const between = before.slice(before.search(wholeName(first)) + first.length);
    const isListed =
      wholeName(first).test(before) && /^[`()]*(, [\w$`()]+)*(,|,? and) `?$/.test(between);
    return isListed || JOINING.test(before);
  });
}

/** How strongly the clues point into a file. */
export function relevanceOf(file: TextFile, clues: Clues): number {
  const [best] = rankPlaces(file, clues);
  return (
    (best?.score ?? 0) + shareOf(wordsIn(clues.task), wordsIn(`${file.path} ${file.content ?? ''}`))
  );
}
