import { stemOf } from '../../relevant-files.js';

const FILLER = new Set(
  'the and for that this with from not but are was should when each its make fix add use into has have'.split(
    ' ',
  ),
);

/** Names as code spells them. */
export function identifiersIn(text: string): Set<string> {
  return new Set(text.match(/[A-Za-z_$][\w$]*/g));
}

/** Whether a name cannot be taken for an English word. */
export function looksLikeCode(name: string): boolean {
  return /.[A-Z_\d]|[$_]/.test(name);
}

/** Matches a name where it stands whole. */
export function wholeName(name: string, flags = ''): RegExp {
  return new RegExp(`(?<![\\w$])${name.replace(/[$.]/g, '\\$&')}(?![\\w$])`, flags);
}

/** Words as a person would search for them: `parseUrls` and `parse_url` hold the same two. */
export function wordsIn(text: string): Set<string> {
  const words = text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  return new Set(
    words
      .map((word) => word.toLowerCase())
      .filter((word) => word.length > 2 && !FILLER.has(word))
      .map(stemOf),
  );
}

/** The part of `words` that is also in `others`, from 0 to 1. */
export function shareOf(words: Set<string>, others: Set<string>): number {
  return [...words].filter((word) => others.has(word)).length / Math.max(1, words.size);
}

/** What looks like a file's path, each once, in order. */
export function pathsIn(text: string): string[] {
  const candidates = (text.match(/[\w@./-]+/g) ?? []).map((word) =>
    word.replace(/^\.\/|\.{1,3}$/g, ''),
  );
  return [
    ...new Set(
      candidates.filter(
        (word) => word.length < 300 && /\w\w\.[A-Za-z]\w{0,9}$|\/\w\.\w+$/.test(word),
      ),
    ),
  ];
}

export function isTest(path: string): boolean {
  return /(^|\/)(tests?|specs?|__tests__)\/|(^|\/)(test_[^/]*|tests?\.\w+|conftest\.py)$|([._-]test|([._]|e2e-)spec|[a-z]Tests?)\.\w+$/.test(
    path,
  );
}
