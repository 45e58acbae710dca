import { AccessRole, nameOf } from '@cadre/contracts';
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
}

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
        };
      case 'tokenRevoked':
        return { ...token, revoked: true };
      default:
        return token;
    }
  },
};

export function requireRole(caller: Caller, needed: AccessRole): void {
  const passesOver =
    needed === AccessRole.AUDITOR &&
    caller.role !== AccessRole.AUDITOR &&
    caller.role !== AccessRole.ADMIN;
  if (caller.role < needed || passesOver) {
    throw new Refusal(
      'forbidden',
      `this takes the role ${nameOf(AccessRole, needed)}, and ${caller.user} has ${nameOf(AccessRole, caller.role)}`,
    );
  }
}
