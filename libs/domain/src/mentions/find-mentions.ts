import type { Team } from '../team/index.js';
import { proseOf } from './prose.js';

export interface Mentions {
  /** Member ids, in order of first appearance. */
  readonly members: string[];
  /** Every other name that was mentioned, in lower case. */
  readonly users: string[];
}

interface Alias {
  readonly text: string;
  readonly id: string;
}

const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const HANDLE = `${LETTER}+(?:[._@-]${LETTER}+)*`;
// After a letter, an @ is part of an e-mail address.
const MENTION = new RegExp(`(?<!${LETTER}[_+-]?)@(${HANDLE})`, 'gu');
const FIRST_HANDLE = new RegExp(`^${HANDLE}`, 'u');
// With a slash it goes on as a package name, like `@backend/client`.
const GOES_ON = new RegExp(`^[._@/-]?${LETTER}`, 'u');

export function findMentions(text: string, members: Team): Mentions {
  const prose = proseOf(text).toLowerCase();
  const aliases = aliasesByHandle(members);
  const found = { members: new Set<string>(), users: new Set<string>() };
  for (const { 1: handle = '', index } of prose.matchAll(MENTION)) {
    const standsHere = (name: string): boolean => {
      const end = index + 1 + name.length;
      return prose.startsWith(name, index + 1) && !GOES_ON.test(prose.slice(end, end + 3));
    };
    const alias = aliases.get(handle)?.find((each) => standsHere(each.text));
    if (alias) found.members.add(alias.id);
    else if (standsHere(handle)) found.users.add(handle);
  }
  return { members: [...found.members], users: [...found.users] };
}

/** Ids and names under their first word, the longest first. An id beats an equal name. */
function aliasesByHandle(members: Team): Map<string, Alias[]> {
  const aliases = [
    ...members.map(({ id }) => ({ text: id.toLowerCase(), id })),
    ...members.map(({ id, name }) => ({ text: name.toLowerCase(), id })),
  ].sort((a, b) => b.text.length - a.text.length);

  const byHandle = new Map<string, Alias[]>();
  for (const alias of aliases) {
    const handle = FIRST_HANDLE.exec(alias.text)?.[0] ?? '';
    byHandle.set(handle, [...(byHandle.get(handle) ?? []), alias]);
  }
  return byHandle;
}
