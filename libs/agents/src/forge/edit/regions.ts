import { hasIntricateExports } from './exports.js';
import { bestPassage } from './passage.js';
import { type Clues, isAlsoMeant, LIKELY, type Place, rankPlaces } from './places.js';
import type { Span, TextFile } from './text-file.js';
import { identifiersIn } from './words.js';

/** What the model is asked to write. */
export type Region = Span &
  (
    | { readonly kind: 'new file' | 'file' | 'passage' }
    | { readonly kind: 'function'; readonly name: string; readonly head: number }
    | { readonly kind: 'new function'; readonly name: string; readonly example: FunctionPlace }
  );

type FunctionPlace = Place & { readonly kind: 'function' };

/** Past this a small model loses lines as it copies them. */
const COPYABLE_CHARACTERS = 2400;

/**
 * The least that has to be rewritten, and then a second guess. Each guess holds regions that change
 * together. There is none when nothing in a large file bears on the task.
 */
export function chooseRegions(file: TextFile, clues: Clues): Region[][] {
  const { task } = clues;
  const whole = { start: 0, end: file.lines.length };
  if (file.content === undefined) return [[{ kind: 'new file', ...whole }]];

  const places = rankPlaces(file, clues);
  const functions = places.filter((place) => place.kind === 'function');
  const companions = (first: string): Region[] =>
    functions.filter(({ name }) => name !== first && isAlsoMeant(name, first, task));
  const small = file.content.length <= COPYABLE_CHARACTERS;
  const everything: Region[][] = small ? [[{ kind: 'file', ...whole }]] : [];

  const name = functionToAdd(task);
  if (
    name &&
    !functions.some((each) => each.name === name && fitsAsExample(each, functions, task))
  ) {
    const example = functions.find((each) => fitsAsExample(each, functions, task));
    if (!example || (small && !example.owner && hasIntricateExports(file))) return everything;
    const { end } = example;
    return [[{ kind: 'new function', name, example, start: end, end }, ...companions(name)]];
  }
  if (small && reachesBeyond(task)) return everything;

  const [best, second] = places;
  if (best && best.score >= LIKELY) {
    const first = [narrowed(file, best, task), ...companions(best.name)];
    // Only a check that fails now could tell a right second guess from a wrong one.
    if (clues.failure && second && second.score >= best.score / 2)
      return [first, [regionOf(second)]];
    return [first, [regionOf(best), ...first.slice(1)]];
  }
  const passage = small ? undefined : bestPassage(file, whole, task);
  return passage ? [[{ kind: 'passage', ...passage }]] : everything;
}

function regionOf(place: Place): Region {
  return place.kind === 'function'
    ? place
    : { kind: 'passage', start: place.start, end: place.end };
}

/** Of a place too long to copy, the lines that matter. */
function narrowed(file: TextFile, place: Place, task: string): Region {
  const body = {
    start: (place.kind === 'function' ? place.head : place.start) + 1,
    end: place.end,
  };
  const passage = file.text(place).length > COPYABLE_CHARACTERS && bestPassage(file, body, task);
  return passage ? { kind: 'passage', ...passage } : regionOf(place);
}

/** A new method goes beside one of the class that the task names, and a function beside a function. */
function fitsAsExample(
  { owner, name }: FunctionPlace,
  all: FunctionPlace[],
  task: string,
): boolean {
  if (!/\bmethod\b/i.test(task)) return owner === '';
  const named = all.find((each) => identifiersIn(task).has(each.owner));
  const methods = all.filter((each) => each.owner === owner);
  const isConstructor = /^(constructor|__init__)$/.test(name) && methods.length > 1;
  return owner !== '' && owner === (named?.owner ?? owner) && !isConstructor;
}

export function functionToAdd(task: string): string | undefined {
  const request =
    /\b(?:add|create|write|implement|give \S+|needs)\s+(?:(?:an?|the|new|exported|helper)\s+)*(?:(?:function|method)\s+(?:called\s+|named\s+)?`?(?!(?:that|to|which|for|in|on)\b)([\w$]+)|`?([\w$]+)(?:\(|`?\s+(?:function|method)\b))/i;
  const [, afterKeyword, alone] = request.exec(task) ?? [];
  const name = afterKeyword ?? alone;
  return name && /^(an?|the|new|helper)$/i.test(name) ? undefined : name;
}

/** Such work seldom stays within the function that it names. */
export function reachesBeyond(task: string): boolean {
  return /\b(renam|import|extract|everywhere|new (constant|function|method|class))|\b(add|remove|delete|move) (an? |the )?(\S+ )?(function|method|class|constant|tests?)\b/i.test(
    task,
  );
}
