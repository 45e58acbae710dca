import type { Grants, Plain } from '@cadre/contracts';
import { quoted } from '../config/names.js';
import { variableProblem } from '../config/problem.js';
import { Refusal } from '../refusal.js';
import { distinct, listed } from '../text.js';

const GRANT_KINDS = ['secrets', 'repos', 'paths', 'hosts', 'images'] as const;

type GrantKind = (typeof GRANT_KINDS)[number];
export type Granted = Plain<Grants>;

export function allOf(...parts: Partial<Granted>[]): Granted {
  return {
    ...byKind((kind) => distinct(parts.flatMap((part) => part[kind] ?? [])).filter(Boolean)),
    unsandboxed: parts.some(({ unsandboxed }) => unsandboxed),
  };
}

/** What is needed and not granted, if there is any. */
export function beyond(needs: Granted, grants: Granted): Granted | undefined {
  const lacking = {
    ...byKind((kind) => {
      const patterns = grants[kind].map(patternOf);
      const isGranted = (name: string): boolean => patterns.some((pattern) => pattern.test(name));
      return needs[kind].filter((name) => isOwnSecret(kind, name) || !isGranted(name));
    }),
    unsandboxed: needs.unsandboxed && !grants.unsandboxed,
  };
  return grantFlags(lacking).length > 0 ? lacking : undefined;
}

/** Withdrawing what was never granted is refused, since a wider grant may still allow it. */
export function without(grants: Granted, withdrawn: Granted): Granted {
  return {
    ...byKind((kind) => {
      const unknown = withdrawn[kind].find((name) => !grants[kind].includes(name));
      if (unknown === undefined)
        return grants[kind].filter((name) => !withdrawn[kind].includes(name));
      const held = listed(grants[kind]) || 'none';
      throw new Refusal(
        'invalid',
        `${quoted(unknown)} is not among its ${kind}, which are: ${held}`,
      );
    }),
    unsandboxed: grants.unsandboxed && !withdrawn.unsandboxed,
  };
}

export function enforceGrantable(grants: Granted): void {
  for (const kind of GRANT_KINDS) {
    for (const name of grants[kind]) {
      if (isOwnSecret(kind, name))
        throw new Refusal(
          'invalid',
          `${quoted(name)} is Cadre's own variable and cannot be granted`,
        );
      // The message does not repeat it, since it may be a secret that was pasted in by mistake.
      if (kind === 'secrets' && variableProblem(name.replaceAll('*', '_')))
        throw new Refusal('invalid', "a secret is granted by its variable's name, with no value");
      if (kind === 'repos' && /\/\/[^/]*:[^/]*@/.test(name))
        throw new Refusal('invalid', 'a repo is granted without its password or token');
      if (kind === 'paths' && name !== '*' && !name.startsWith('/'))
        throw new Refusal('invalid', `${quoted(name)} is not an absolute path on the server`);
    }
  }
}

/** As `cadre workspace update` takes them. */
export function grantFlags(grants: Granted): string[] {
  const word = (name: string): string =>
    /^[\w/:@.+=-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  return [
    ...GRANT_KINDS.flatMap((kind) =>
      grants[kind].map((name) => `--${kind.slice(0, -1)} ${word(name)}`),
    ),
    ...(grants.unsandboxed ? ['--unsandboxed'] : []),
  ];
}

function byKind(names: (kind: GrantKind) => string[]): Record<GrantKind, string[]> {
  return Object.fromEntries(GRANT_KINDS.map((kind) => [kind, names(kind)])) as Record<
    GrantKind,
    string[]
  >;
}

function isOwnSecret(kind: GrantKind, name: string): boolean {
  return kind === 'secrets' && /^CADRE_/i.test(name);
}

/**
 * A star stays within one name, and never makes that `.` or `..`. So a grant of a folder does not
 * reach the links that a workspace could put in it, nor one of a URL another host or owner.
 */
function patternOf(grant: string): RegExp {
  if (grant === '*') return /^/;
  const literal = (text: string): string => text.replace(/[\\^$.+?()[\]{}|]/g, '\\$&');
  const pattern = grant.split(/\*+/).map(literal).join('(?!\\.\\.?(?:/|$))[\\w.*-]{1,255}');
  return new RegExp(`^${pattern}$`);
}
