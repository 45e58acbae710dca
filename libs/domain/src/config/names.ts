import { Refusal } from '../refusal.js';

export type Approver =
  | { readonly kind: 'user'; readonly name: string }
  | { readonly kind: 'group'; readonly name: string; readonly count: number }
  | { readonly kind: 'member'; readonly id: string };

const MAX_USER_LENGTH = 254;
const APPROVER_FORMS = 'NAME, user:NAME, group:NAME, group:NAME:COUNT or member:ID';

export function canonicalUser(name: string): string {
  const canonical = name.trim().toLowerCase();
  if (!isName(canonical)) {
    throw new Refusal(
      'invalid',
      `${quoted(name)} is not a user name; use 1 to ${MAX_USER_LENGTH} characters with no space or colon`,
    );
  }
  return canonical;
}

export function parseApprover(text: string): Approver {
  const parts = text.split(':').map((part) => part.trim().toLowerCase());
  const [kind, name = '', count = '1'] = parts.length === 1 ? ['user', ...parts] : parts;
  if (isName(name)) {
    if (kind === 'user' && parts.length <= 2) return { kind, name };
    if (kind === 'member' && parts.length === 2) return { kind, id: name };
    if (kind === 'group' && parts.length <= 3 && /^[1-9]\d{0,2}$/.test(count)) {
      return { kind, name, count: Number(count) };
    }
  }
  throw new Refusal('invalid', `${quoted(text)} is not an approver; write ${APPROVER_FORMS}`);
}

/** The one spelling of an approver, so that equal approvers are equal strings. */
export function canonicalApprover(text: string): string {
  const approver = parseApprover(text);
  switch (approver.kind) {
    case 'user':
      return approver.name;
    case 'member':
      return `member:${approver.id}`;
    case 'group':
      return `group:${approver.name}${approver.count > 1 ? `:${approver.count}` : ''}`;
  }
}

/** The name becomes one token of a NATS subject, where dots and wildcards have a meaning. */
export function enforceWorkspaceName(name: string): void {
  if (!/^[a-z0-9][a-z0-9_-]{0,62}$/.test(name)) {
    throw new Refusal(
      'invalid',
      `${quoted(name)} is not a workspace name; use up to 63 lower-case letters, digits, - and _, starting with a letter or digit`,
    );
  }
}

/** A user's text inside a one-line message: short, and with no control characters. */
export function quoted(text: string): string {
  const short = text.length > 80 ? `${text.slice(0, 80)}…` : text;
  return JSON.stringify(short).replace(/[\p{Cc}\p{Cf}]/gu, '\uFFFD');
}

function isName(text: string): boolean {
  return text.length <= MAX_USER_LENGTH && /^[^\s:\p{Cc}\p{Cf}]+$/u.test(text);
}
