/** The runs of letters and digits in a text, in lower case. */
export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** The words of a name, also split where its letter case changes: `ShopAPI` is `shop`, `api`. */
export function partsOf(name: string): string[] {
  return wordsOf(name.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, ' '));
}

/** A text's words, spaced out so that a phrase can be looked for in them. */
export interface Searchable {
  readonly words: string;
}

export function searchable(text: string): Searchable {
  return { words: ` ${wordsOf(text).join(' ')} | ${partsOf(text).join(' ')} ` };
}

export type PhraseFinder = (text: Searchable) => string[];

/** A function that gives the phrases found in a text as whole words, in any letter case. */
export function phraseFinder(phrases: readonly string[]): PhraseFinder {
  const needles = phrases
    .map((phrase) => ({ phrase, needle: ` ${wordsOf(phrase).join(' ')} ` }))
    .filter(({ needle }) => needle.trim() !== '');
  return ({ words }) =>
    needles.filter(({ needle }) => words.includes(needle)).map(({ phrase }) => phrase);
}

/** A table's entries, written as one text with a comma and a space between them. */
export function listOf(text: string): string[] {
  return text.split(/,\s/).map((entry) => entry.trim());
}
