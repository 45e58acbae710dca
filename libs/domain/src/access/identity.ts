import { AccessRole, type Config, type Plain } from '@cadre/contracts';
import type { Ref } from '../aggregate.js';
import { Refusal } from '../refusal.js';
import { includesRole, requireRole, type Caller } from './token.js';

export interface Person {
  readonly user: string;
  readonly groups: readonly string[];
}

/** Who has been authenticated, before any workspace has given them a role. */
export type Identity = Person &
  (
    | { readonly kind: 'anonymous' }
    | { readonly kind: 'operator' }
    | { readonly kind: 'token'; readonly workspace: string; readonly role: AccessRole }
    | { readonly kind: 'person'; readonly session?: Ref }
  );

type Access = Plain<Config>['access'];

/** Highest first. A person has one role by name and one for each of their groups. */
export function rolesIn(identity: Identity, workspace: string, access: Access = {}): AccessRole[] {
  switch (identity.kind) {
    case 'anonymous':
      return [];
    case 'operator':
      return [AccessRole.ADMIN];
    case 'token':
      return identity.workspace === workspace ? [identity.role] : [];
    case 'person': {
      const names = new Set([identity.user, ...identity.groups.map((group) => `group:${group}`)]);
      return Object.entries(access)
        .flatMap(([name, role]) => (names.has(name) ? [role] : []))
        .sort((a, b) => b - a);
    }
  }
}

/** The refusal is the same whether or not the workspace exists. */
export function callerIn(
  identity: Identity,
  workspace: string,
  access: Access | undefined,
  needed: AccessRole,
): Caller {
  const roles = rolesIn(identity, workspace, access);
  const role = roles.find((held) => includesRole(held, needed)) ?? roles[0];
  if (role === undefined) {
    throw new Refusal(
      'forbidden',
      identity.kind === 'token'
        ? `the token is for the workspace ${identity.workspace}`
        : `${identity.user} has no role in ${workspace}; its admin gives one under access in cadre.yaml`,
    );
  }
  const caller = { user: identity.user, role, groups: identity.groups };
  requireRole(caller, needed);
  return caller;
}
