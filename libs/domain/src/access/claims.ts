import { canonicalUser, quoted } from '../config/names.js';
import { refusalOf } from '../config/problem.js';
import { Refusal } from '../refusal.js';
import { distinct } from '../text.js';
import type { Person } from './identity.js';

type Claims = Readonly<Record<string, unknown>>;

export interface ClaimNames {
  readonly user: string;
  readonly groups: string;
}

/** Who the claims of a verified token say that its bearer is. */
export function personOf(claims: Claims, names: ClaimNames): Person {
  const name = claimAt(claims, names.user);
  if (typeof name !== 'string')
    throw refused(`the token has no claim ${names.user}; have the provider put it in the ID token`);

  const verified = [true, 'true'].includes(claims.email_verified as string);
  const isDoubted =
    claims.email_verified !== undefined &&
    name.toLowerCase() === String(claims.email).toLowerCase();
  if (!verified && (names.user === 'email' || isDoubted))
    throw refused(`the provider has not verified the address ${quoted(name)}`);

  if (!isUnmistakable(name)) throw refused(`${quoted(name)} cannot be a user's name here`);
  const groups = [claimAt(claims, names.groups)]
    .flat()
    .filter((group) => typeof group === 'string')
    .map((group) => group.replace(/[\s:%]/g, encodeURIComponent))
    .filter(isUnmistakable);
  return { user: canonicalUser(name), groups: distinct(groups.map(canonicalUser)) };
}

/** Keys and tokens travel in the clear only within one machine. */
export function isSafeIssuer(issuer: string): boolean {
  return /^(https:\/\/|http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$))/.test(issuer);
}

/** A claim's own name may hold dots. Otherwise they lead into it, as in `realm_access.roles`. */
function claimAt(claims: Claims, name: string): unknown {
  return (
    claims[name] ??
    name.split('.').reduce<unknown>((value, key) => (value as Claims | undefined)?.[key], claims)
  );
}

/** Trimmed and in lower case, " dana" or a name with the Kelvin sign would be somebody else's. */
function isUnmistakable(name: string): boolean {
  return name === name.trim().normalize() && !refusalOf(() => canonicalUser(name));
}

function refused(message: string): Refusal {
  return new Refusal('unauthenticated', message);
}
