import { closest, distance } from 'fastest-levenshtein';
import { quoted } from './names.js';

/** How many choices are listed beside a guess, and in place of one. */
const MAX_LISTED = { beside: 8, alone: 16 };

/** "unknown runtime "forg"; did you mean "forge"?", with the choices where they are few. */
export function unknownName(kind: string, name: string, known: readonly string[]): string {
  const problem = `unknown ${kind} ${quoted(name)}`;
  if (known.length === 0) return `${problem}; there is none`;
  const typed = name.slice(0, 100).toLowerCase();
  const nearest = closest(typed, known);
  const choices = `one of ${known.join(', ')}`;
  const isTypo = distance(typed, nearest.toLowerCase()) <= Math.ceil(typed.length / 2);
  if (!isTypo && known.length > 1 && known.length <= MAX_LISTED.alone)
    return `${problem}; use ${choices}`;
  const listed = known.length > 1 && known.length <= MAX_LISTED.beside;
  return `${problem}; did you mean ${quoted(nearest)}?${listed ? ` (${choices})` : ''}`;
}
