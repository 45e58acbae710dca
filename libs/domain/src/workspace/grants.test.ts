import { expect, test } from 'vitest';
import { allOf, beyond, enforceGrantable, grantFlags, without } from './grants.js';

test.each([
  ['secrets', 'SHOP_*', 'SHOP_KEY', true],
  ['secrets', 'SHOP_*', 'BANK_SHOP_KEY', false],
  ['secrets', 'NPM_TOKEN', 'npm_token', false],
  ['secrets', '*', 'ANYTHING', true],
  ['secrets', '*', 'CADRE_ADMIN_TOKEN', false],
  ['secrets', 'C*', 'CADRE_NATS_TOKEN', false],
  ['repos', 'https://git.example/shop/*', 'https://git.example/shop/api.git', true],
  ['repos', 'https://git.example/shop/*', 'https://git.example/shop/../bank/api', false],
  ['repos', 'https://git.example/shop/*/*', 'https://git.example/shop/../bank', false],
  ['repos', 'https://git.example/shop/*/*', 'https://git.example/shop/%2e%2e/bank', false],
  ['repos', 'https://*.git.example/api', 'https://other.example/.git.example/api', false],
  ['paths', '/srv/shop', '/srv/shop/link', false],
  ['paths', '/srv/shop', '/srv/shopping', false],
  ['paths', '/srv/tools/*', '/srv/tools/go', true],
  ['paths', '/srv/tools/*', '/srv/tools/..', false],
  ['paths', '/srv/tools/*', '/srv/tools/', false],
  ['hosts', '*.example.com', '*.example.com', true],
  ['hosts', '*.example.com', 'a.b.example.com', true],
  ['hosts', 'a.example.com', '*.example.com', false],
  ['hosts', 'a.example.com', 'a-example.com', false],
  ['hosts', 'localhost:11434', 'localhost:4222', false],
] as const)('among %s, %s grants %s: %s', (kind, grant, name, granted) => {
  const lacking = beyond(allOf({ [kind]: [name] }), allOf({ [kind]: [grant] }));
  expect(lacking?.[kind]).toEqual(granted ? undefined : [name]);
});

test.each([
  [{ secrets: ['cadre_admin_token'] }, "Cadre's own variable"],
  [{ secrets: ['KEY=hunter2'] }, /^(?!.*hunter2).*with no value/],
  [{ secrets: ['ghp_hunter2'] }, /^(?!.*hunter2).*with no value/],
  [{ repos: ['https://me:hunter2@git.example/a'] }, /^(?!.*hunter2).*without its password/],
  [{ paths: ['tools'] }, 'not an absolute path'],
])('%j cannot be granted', (grants, message) => {
  expect(() => enforceGrantable(allOf(grants))).toThrow(message);
});

test('what a wider grant allows is not quietly "withdrawn"', () => {
  expect(() => without(allOf({ secrets: ['SHOP_*'] }), allOf({ secrets: ['SHOP_KEY'] }))).toThrow(
    '"SHOP_KEY" is not among its secrets, which are: SHOP_*',
  );
});

test('a name in a command for the operator stays one word', () => {
  expect(grantFlags(allOf({ paths: ["/a b/$(c)'d"], hosts: ['*.example.com'] }))).toEqual([
    `--path '/a b/$(c)'\\''d'`,
    `--host '*.example.com'`,
  ]);
});
