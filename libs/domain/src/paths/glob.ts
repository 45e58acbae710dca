import { Refusal } from '../refusal.js';
import { expandBraces, MAX_ALTERNATIVES } from './braces.js';
import { ANY, sequencesMeet, type Sequence } from './sequence.js';

interface LetterSet {
  readonly negated: boolean;
  readonly ranges: readonly (readonly [from: string, to: string])[];
}

type Letter = string | LetterSet;

/** One file or folder name: as it is written, or the ways to read its wildcards. */
type Name = string | readonly Sequence<Letter>[];

/** A glob without braces. A path split at its slashes is one too. */
export type Pattern = Sequence<Name>;

// Any other name may be a folder (`v1.2`, `conf.d`, `Acme.Api`), and covers what is beneath it.
const FILE_NAME =
  /[^/]\.([cm]?[jt]sx?|json|ya?ml|toml|lock|mdx?|rst|txt|html|s?css|vue|svelte|py|go|rb|php|java|kts?|rs|dart|cs|swift|c|h|cpp|sh|sql|proto|tf|xml|svg|png)$/;

export function patternsOf(glob: string): Pattern[] {
  const alternatives = expandBraces(glob);
  if (!alternatives) {
    throw new Refusal(
      'over_limit',
      `over the limit for {a,b} alternatives in a glob: at most ${MAX_ALTERNATIVES}`,
    );
  }
  // A file may really have braces in its name.
  return [...new Set([...alternatives, glob])].map(patternOf);
}

export function patternsMeet(a: Pattern, b: Pattern): boolean {
  return sequencesMeet(a, b, namesMeet);
}

function patternOf(glob: string): Pattern {
  const names = glob.split('/').filter((name) => name !== '' && name !== '.');
  const pattern = names.map((name) => (name === '**' ? ANY : nameOf(name)));
  const mayBeFolder = glob.endsWith('/') || !(/[*?]/.test(glob) || FILE_NAME.test(glob));
  return mayBeFolder ? [...pattern, ANY] : pattern;
}

/** Brackets are read both ways: as a set in `*.[jt]s`, and as they stand in `[id].tsx`. */
function nameOf(text: string): Name {
  if (!/[*?[]/.test(text)) return text;
  const plain = Array.from(text, letterOf);
  if (!text.includes('[')) return [plain];
  return [plain, (text.match(/\[[^[\]]+\]|./gsu) ?? []).map(letterOf)];
}

function letterOf(text: string): Letter | typeof ANY {
  if (text === '*') return ANY;
  if (text === '?') return { negated: true, ranges: [] };
  return text.length > 2 ? setOf(text.slice(1, -1)) : text;
}

function setOf(text: string): LetterSet {
  const negated = /^[!^]/.test(text);
  const items = text.slice(negated ? 1 : 0).matchAll(/(.)(?:-(.))?/gsu);
  return { negated, ranges: Array.from(items, ([, from = '', to = from]) => [from, to]) };
}

function namesMeet(a: Name, b: Name): boolean {
  if (typeof a === 'string' && typeof b === 'string') return a === b;
  return readingsOf(a).some((left) =>
    readingsOf(b).some((right) => sequencesMeet(left, right, lettersMeet)),
  );
}

function readingsOf(name: Name): readonly Sequence<Letter>[] {
  return typeof name === 'string' ? [Array.from(name)] : name;
}

function lettersMeet(a: Letter, b: Letter): boolean {
  if (typeof a === 'string') return typeof b === 'string' ? a === b : lettersMeet(b, a);
  const touches = (low: string, high: string): boolean =>
    a.ranges.some(([from, to]) => from <= high && low <= to);
  if (typeof b === 'string') return a.negated !== touches(b, b);
  return a.negated || b.negated || b.ranges.some(([from, to]) => touches(from, to));
}
