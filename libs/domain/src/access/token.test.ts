import { AccessRole, TokenState } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { aUser, Story } from '../scenario.test-support.js';
import { expiryAfter, requireRole, revokeToken, stateOfToken, tokenAggregate } from './token.js';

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

test('a new token lasts 90 days, and one that was stored with no expiry until it is revoked', () => {
  const value = { user: 'ci', role: AccessRole.VIEWER, groups: [], secretHash: 'ab' };
  const made = (expiresMs?: number) =>
    new Story(tokenAggregate, 't-1').given({
      case: 'tokenCreated',
      value: { ...value, expiresMs },
    });
  const end = 90 * 24 * 3_600_000;
  expect(stateOfToken(made(expiryAfter(0)).state, end - 1)).toBe(TokenState.ACTIVE);
  expect(stateOfToken(made(expiryAfter(0)).state, end)).toBe(TokenState.EXPIRED);
  expect(stateOfToken(made().state, 100 * end)).toBe(TokenState.ACTIVE);
  expect(stateOfToken(made().when(revokeToken).state, 0)).toBe(TokenState.REVOKED);
  for (const lifetime of [0, -1, 100 * end])
    expect(() => expiryAfter(0, lifetime)).toThrow('lifetime');
});
