import { expect, test } from 'vitest';
import { AllowList } from './allow-list.js';

const list = new AllowList(['Example.com', 'db.test:5432', '*.pkg.test', 'localhost:11434']);

test.each([
  ['example.com', 443, true],
  ['EXAMPLE.com.', 80, true],
  ['www.example.com', 443, false],
  ['example.com.other.test', 443, false],
  ['db.test', 5432, true],
  ['db.test', 22, false],
  ['a.b.pkg.test', 443, true],
  ['pkg.test', 443, false],
  ['notpkg.test', 443, false],
])('%s:%i is allowed: %s', (host, port, allowed) => {
  expect(list.allowsName(host, port)).toBe(allowed);
});

test.each([
  ...['127.0.0.1', '0.0.0.0', '::1', '::ffff:127.0.0.1', '169.254.0.1', 'fe80::1'],
  ...['100.100.100.200', 'fd00:ec2::1', 'fd20:ce::1'],
])('a name that leads to %s needs its port named', (address) => {
  expect(list.allowsAddress('example.com', 443, address)).toBe(false);
  expect(list.allowsAddress('a.pkg.test', 443, address)).toBe(false);
  expect(list.allowsAddress('localhost', 11434, address)).toBe(true);
  expect(list.allowsAddress('example.com', 443, '192.0.2.1')).toBe(true);
});

test.each(['*', '', 'https://example.com', 'example.com:99999'])('%j is refused', (entry) => {
  expect(() => new AllowList([entry])).toThrow('write host, host:port or *.domain');
});
