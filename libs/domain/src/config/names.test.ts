import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalApprover, canonicalUser, enforceWorkspaceName, parseApprover } from './index.js';

test.each([
  [' Dana ', { kind: 'user', name: 'dana' }, 'dana'],
  ['User:Dana@Example.com', { kind: 'user', name: 'dana@example.com' }, 'dana@example.com'],
  ['group:Ops', { kind: 'group', name: 'ops', count: 1 }, 'group:ops'],
  ['group:ops:1', { kind: 'group', name: 'ops', count: 1 }, 'group:ops'],
  ['GROUP: ops:2', { kind: 'group', name: 'ops', count: 2 }, 'group:ops:2'],
  ['member:QA', { kind: 'member', id: 'qa' }, 'member:qa'],
])('the approver %j', (text, approver, canonical) => {
  expect(parseApprover(text)).toEqual(approver);
  expect(canonicalApprover(text)).toBe(canonical);
});

test.each([
  '',
  'dana lee',
  'team:ops',
  'group:',
  'group:ops:0',
  'group:ops:two',
  'user:a:1',
  'member:a:1',
])('%j is no approver', (text) =>
  expect(() => parseApprover(text)).toThrow('is not an approver; write NAME'),
);

test("a user's name is the same as an approver and as a caller", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[A-Za-zÉ0-9@._-]{1,20}$/), (name) => {
      expect(canonicalApprover(`user:${name}`)).toBe(canonicalUser(` ${name} `));
      expect(canonicalApprover(canonicalUser(name))).toBe(canonicalUser(name));
    }),
    { seed: 74 },
  );
});

test.each(['', ' ', 'a b', 'member:ceo', 'a\u001b[2J', 'da\u200bna'])('%j is no user', (name) => {
  expect(() => canonicalUser(name)).toThrow(/^\P{C}* is not a user name/u);
});

test('a workspace name is one token of a subject', () => {
  expect(() => enforceWorkspaceName('9acme_shop-2')).not.toThrow();
  for (const name of ['', 'Acme', 'a.b', '*', '>', 'a b', '-a', 'a\n', 'a'.repeat(64)]) {
    expect(() => enforceWorkspaceName(name)).toThrow('is not a workspace name');
  }
});
