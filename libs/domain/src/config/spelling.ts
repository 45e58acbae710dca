import { closest } from 'fastest-levenshtein';
import { quoted } from './names.js';

const MAX_LISTED = 8;

/** "unknown runtime "forg"; did you mean "forge"?", with the choices where they are few. */
export function unknownName(kind: string, name: string, known: readonly string[]): string {
  const problem = `unknown ${kind} ${quoted(name)}`;
  if (known.length === 0) return `${problem}; there is none`;
  const nearest = closest(name.slice(0, 100).toLowerCase(), known);
  const listed = known.length > 1 && known.length <= MAX_LISTED;
  return `${problem}; did you mean ${quoted(nearest)}?${listed ? ` (one of ${known.join(', ')})` : ''}`;
}
