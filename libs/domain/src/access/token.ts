import { AccessRole, nameOf, TokenState, type Fact } from '@cadre/contracts';
import type { Aggregate, Stamp } from '../aggregate.js';
import { Refusal } from '../refusal.js';

/** Who a caller is. It comes from authentication and from nowhere else. */
export interface Caller {
  readonly user: string;
  readonly role: AccessRole;
  readonly groups: readonly string[];
}

export interface Token extends Stamp, Caller {
  readonly secretHash: string;
  readonly revoked: boolean;
  readonly expiresMs?: number | undefined;
}

const DAY = 24 * 3_600_000;
const USUAL_LIFETIME = 90 * DAY;
const LONGEST_LIFETIME = 3_653 * DAY;

export const tokenAggregate: Aggregate<Token> = {
  kind: 'token',
  initial: (stamp) => ({
    ...stamp,
    user: '',
    role: AccessRole.UNSPECIFIED,
    groups: [],
    secretHash: '',
    revoked: false,
  }),
  evolve(token, { case: type, value }) {
    switch (type) {
      case 'tokenCreated':
        return {
          ...token,
          user: value.user,
          role: value.role,
          groups: value.groups,
          secretHash: value.secretHash,
          expiresMs: value.expiresMs,
        };
      case 'tokenRevoked':
        return { ...token, revoked: true };
      default:
        return token;
    }
  },
};

export function expiryAfter(now: number, lifetimeMs = USUAL_LIFETIME): number {
  if (lifetimeMs <= 0 || lifetimeMs > LONGEST_LIFETIME)
    throw new Refusal('invalid', "a token's lifetime must be more than 0 and at most 10 years");
  return now + lifetimeMs;
}

export function stateOfToken({ revoked, expiresMs = Infinity }: Token, now: number): TokenState {
  if (revoked) return TokenState.REVOKED;
  return now < expiresMs ? TokenState.ACTIVE : TokenState.EXPIRED;
}

export function revokeToken({ revoked }: Token): Fact[] {
  return revoked ? [] : [{ case: 'tokenRevoked', value: {} }];
}

export function includesRole(held: AccessRole, needed: AccessRole): boolean {
  if (needed === AccessRole.AUDITOR) return held === needed || held === AccessRole.ADMIN;
  return held >= needed;
}

export function requireRole(caller: Caller, needed: AccessRole): void {
  if (!includesRole(caller.role, needed)) {
    throw new Refusal(
      'forbidden',
      `this takes the role ${nameOf(AccessRole, needed)}, and ${caller.user} has ${nameOf(AccessRole, caller.role)}`,
    );
  }
}
