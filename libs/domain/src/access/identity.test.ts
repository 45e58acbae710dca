import { AccessRole } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { callerIn, rolesIn, type Identity } from './identity.js';
import { mayCall } from './methods.js';

const { VIEWER, AUDITOR, CONTRIBUTOR, APPROVER, ADMIN } = AccessRole;
const access = { dana: VIEWER, 'group:shop': CONTRIBUTOR, 'group:audit': AUDITOR };
const person = (user: string, ...groups: string[]): Identity => ({ kind: 'person', user, groups });

test('a person has the roles of their name and of their groups, highest first', () => {
  expect(rolesIn(person('dana', 'shop'), 'acme', access)).toEqual([CONTRIBUTOR, VIEWER]);
  for (const stranger of [person('shop', 'dana'), person('constructor')])
    expect(rolesIn(stranger, 'acme', access)).toEqual([]);
});

test('a contributor who is also an auditor has both roles, and no more', () => {
  const roleFor = (needed: AccessRole) =>
    callerIn(person('eli', 'shop', 'audit'), 'acme', access, needed).role;
  expect([VIEWER, AUDITOR, CONTRIBUTOR].map(roleFor)).toEqual([CONTRIBUTOR, AUDITOR, CONTRIBUTOR]);
  expect(() => roleFor(APPROVER)).toThrow('this takes the role approver, and eli has contributor');
});

test('a token keeps its own role, whatever `access` gives its groups', () => {
  const token = {
    ...person('ci', 'shop'),
    kind: 'token',
    workspace: 'acme',
    role: VIEWER,
  } as const;
  expect(rolesIn(token, 'acme', access)).toEqual([VIEWER]);
  expect(() => callerIn(token, 'other', access, VIEWER)).toThrow('is for the workspace acme');
});

test("no role may call the operator's methods", () => {
  expect([mayCall(ADMIN, 'applyConfig'), mayCall(ADMIN, 'backup')]).toEqual([true, false]);
  expect([mayCall(AUDITOR, 'export'), mayCall(APPROVER, 'export')]).toEqual([true, false]);
});
