/** At most `max` characters of the text's start, with a mark where it was cut. */
export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1)}…`;
}

/** At most `max` characters of the text's end, where a failing command says why. */
export function clipStart(text: string, max: number): string {
  return text.length <= max ? text : `…${text.slice(text.length - max + 1)}`;
}

/** The text with nothing in it that could begin a new line or steer a terminal. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** `a, b and 3 more`. */
export function listed(items: readonly string[], max = 20): string {
  const more = items.length > max ? ` and ${items.length - max} more` : '';
  return items.slice(0, max).join(', ') + more;
}

export function distinct<Item>(items: readonly Item[]): Item[] {
  return [...new Set(items)];
}
