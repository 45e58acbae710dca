import { namesOf, type nameOf } from '@cadre/contracts';
import { normaliseWritePath } from '../paths/index.js';
import { Refusal } from '../refusal.js';
import { quoted } from './names.js';

export interface ConfigProblem {
  /** Field names of `Config` and list positions, such as `['sources', 0, 'repo']`. */
  readonly path: (string | number)[];
  readonly message: string;
}

/** What is wrong with a value, if anything. */
export type Check<Value = string> = (value: Value) => string | undefined;

export function at(field: string | number, message: string | undefined | false): ConfigProblem[] {
  return message ? [{ path: [field], message }] : [];
}

export function each<Item>(
  field: string,
  items: readonly Item[],
  check: (item: Item, index: number) => ConfigProblem[] | string | undefined,
): ConfigProblem[] {
  return items.flatMap((item, index) => {
    const found = check(item, index) ?? [];
    const problems = typeof found === 'string' ? [{ path: [], message: found }] : found;
    return problems.map(({ path, message }) => ({ path: [field, index, ...path], message }));
  });
}

/** The message of the refusal that an action ends in, if it does. */
export function refusalOf(action: () => unknown): string | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

/** Checks ids in the order of their list, and remembers them to find repeats. */
export function idCheck(kind: string): Check {
  const seen = new Set<string>();
  return (id) => {
    if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,99}$/u.test(id)) {
      return `${quoted(id)} cannot name a ${kind}; use up to 100 letters, digits, ., - and _, starting with a letter or digit`;
    }
    if (seen.has(id.toLowerCase())) return `there is already a ${kind} ${quoted(id)}; rename one`;
    seen.add(id.toLowerCase());
    return undefined;
  };
}

export function enumProblem(type: Parameters<typeof nameOf>[0], value: number): string | undefined {
  return value !== 0 && value in type ? undefined : `must be one of ${namesOf(type).join(', ')}`;
}

export const globProblem: Check = (glob) => refusalOf(() => normaliseWritePath(glob));

export const mountProblem: Check = (path) =>
  /^\/\P{Cc}*$/u.test(path) ? undefined : `${quoted(path)} is not an absolute path`;

// The next two never repeat a value, which may be a secret that was pasted in by mistake.
export const hostProblem: Check = (host) =>
  /^(\*\.)?[a-z0-9_][a-z0-9_.-]{0,252}(:\d{1,5})?$/i.test(host)
    ? undefined
    : 'must be a host such as example.com, *.example.com or example.com:8443, with no scheme or path';

/** Secrets of well-known forms, which would pass for a name and stay in the log for good. */
const SECRET = /^(gh[pousr]_|github_pat_|whsec_|(npm|hf|gsk)_[A-Za-z\d]{20})/;

export const variableProblem: Check = (name) => {
  if (SECRET.test(name)) return 'holds a token or key; put it in a variable, and name that here';
  if (!/^[a-z_]\w*$/i.test(name))
    return "must be a variable's name, such as NPM_TOKEN, with no value";
  return /^CADRE_/i.test(name)
    ? `${name} is Cadre's own variable and cannot be granted`
    : undefined;
};
