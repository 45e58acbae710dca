import { AccessRole } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { aUser, Story } from '../scenario.test-support.js';
import { requireRole, tokenAggregate } from './token.js';

test('each role includes the ones before it, and a refusal names both roles', () => {
  for (const role of [AccessRole.VIEWER, AccessRole.CONTRIBUTOR, AccessRole.APPROVER])
    expect(() => requireRole(aUser('dana'), role)).not.toThrow();
  expect(() => requireRole(aUser('dana'), AccessRole.ADMIN)).toThrow(
    'this takes the role admin, and dana has approver',
  );
});

test('a token has no role until it is made, and keeps its owner once it is revoked', () => {
  const token = new Story(tokenAggregate, 't-1');
  expect(() => requireRole(token.state, AccessRole.VIEWER)).toThrow('this takes the role viewer');
  token.given({
    case: 'tokenCreated',
    value: { user: 'ci', role: AccessRole.VIEWER, groups: [], secretHash: 'ab' },
  });
  expect(token.state.revoked).toBe(false);
  expect(token.given({ case: 'tokenRevoked', value: {} }).state).toMatchObject({
    user: 'ci',
    revoked: true,
  });
});
