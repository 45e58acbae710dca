import { stripVTControlCharacters } from 'node:util';

// Control characters other than tab and newline, and the marks that reorder text on screen.
const UNSAFE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out every control character, so that nothing can act on a terminal or hide in it. */
export function spelledOut(text: string): string {
  return text.replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Text from a user or an agent, without its colours, cursor moves and other sequences. */
export function plainText(text: string): string {
  // Every sequence begins with a control character, and most texts have none.
  if (text.search(UNSAFE) < 0) return text;
  return spelledOut(stripVTControlCharacters(text).replace(/\r\n?/g, '\n'));
}

/** A copy of plain data in which every string is plain text. */
export function withPlainText<T>(value: T): T {
  if (typeof value === 'string') return plainText(value) as T;
  if (Array.isArray(value)) return value.map(withPlainText) as T;
  if (typeof value !== 'object' || value === null) return value;
  const copy = { ...value };
  for (const key in copy) copy[key] = withPlainText(copy[key]);
  return copy;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
