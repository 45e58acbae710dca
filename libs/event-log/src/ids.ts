import { createHash } from 'node:crypto';
import { SESSION_PREFIX, type Ref } from '@cadre/domain';

/** No letters that are taken for digits. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

/** Whether a name can be one token of a subject. No aggregate has any other. */
export function isLogName(name: string): boolean {
  return /^[\w-]{1,128}$/.test(name);
}

/** An id short enough to type, the same for the same seed. */
export function shortId(prefix: string, seed: string): string {
  const bytes = createHash('sha256').update(seed).digest().subarray(0, 6);
  return `${prefix}-${[...bytes].map((byte) => ALPHABET.charAt(byte % ALPHABET.length)).join('')}`;
}

/** Stands for the workspace of what belongs to none. */
export const SHARED = '_';

/** A repository belongs to no workspace, since several may share it. */
export function repositoryRef(identity: string): Ref {
  return {
    workspace: SHARED,
    id: createHash('sha256').update(identity).digest('hex').slice(0, 32),
  };
}

/** A member's id may hold characters that a subject cannot. */
export function sessionRef(workspace: string, member: string): Ref {
  return {
    workspace,
    id: /^[a-z0-9-]{1,40}$/.test(member)
      ? `${SESSION_PREFIX}-${member}`
      : `${SESSION_PREFIX}-_${repositoryRef(member).id.slice(0, 12)}`,
  };
}
