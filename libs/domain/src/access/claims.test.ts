import { expect, test } from 'vitest';
import { isSafeIssuer, personOf } from './claims.js';

const USUAL = { user: 'email', groups: 'groups' };
const dana = { email: 'Dana@Example.com', email_verified: true };

test('a verified address is a name, in lower case', () => {
  expect(personOf(dana, USUAL)).toEqual({ user: 'dana@example.com', groups: [] });
  expect(personOf({ ...dana, email_verified: 'true' }, USUAL).user).toBe('dana@example.com');
});

test.each([false, 'false', undefined, null, 1])('email_verified: %s makes no name', (verified) => {
  expect(() => personOf({ ...dana, email_verified: verified }, USUAL)).toThrow('has not verified');
});

test('another claim is a name, unless it repeats an address that the provider doubts', () => {
  const names = { ...USUAL, user: 'login' };
  const doubted = { ...dana, email_verified: false };
  expect(personOf({ ...doubted, login: 'dana' }, names).user).toBe('dana');
  expect(() => personOf({ ...doubted, login: 'dana@example.com' }, names)).toThrow('not verified');
  expect(() => personOf(dana, names)).toThrow('has no claim login');
});

test.each([' dana', 'group:platform', '\u212Aim', 'da\u200Bna', ''])(
  'the name %j could pass for another, and is refused',
  (sub) => {
    expect(() => personOf({ sub }, { ...USUAL, user: 'sub' })).toThrow("cannot be a user's name");
  },
);

test('groups that differ by more than letter case stay apart', () => {
  const groups = ['Shop', 'shop', 'a b', 'a-b', 'a%20b', 'acme:ops', '/top/sub', 7, '\u212Aeys'];
  expect(personOf({ ...dana, groups }, USUAL).groups).toEqual([
    ...['shop', 'a%20b', 'a-b', 'a%2520b', 'acme%3aops', '/top/sub'],
  ]);
});

test('the groups claim may be one name, nested, or have dots in its own name', () => {
  const groupsIn = (claims: object, groups: string) =>
    personOf({ ...dana, ...claims }, { ...USUAL, groups }).groups;
  expect(groupsIn({ team: 'shop' }, 'team')).toEqual(['shop']);
  expect(groupsIn({ realm: { roles: ['shop'] } }, 'realm.roles')).toEqual(['shop']);
  expect(groupsIn({ 'https://a.example/g': ['shop'] }, 'https://a.example/g')).toEqual(['shop']);
  expect(groupsIn({ realm: null }, 'realm.roles')).toEqual([]);
});

test.each([
  ['https://id.example.com/realms/a', true],
  ['http://127.0.0.1:8080', true],
  ['http://localhost/dex', true],
  ['http://id.example.com', false],
  ['http://localhost.example.com', false],
  ['http://localhost:80@example.com', false],
])('the issuer %s is safe: %s', (issuer, safe) => {
  expect(isSafeIssuer(issuer)).toBe(safe);
});
