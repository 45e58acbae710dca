import fc from 'fast-check';
import { expect, test } from 'vitest';
import { localPath } from './local-path.js';

test('a page of this server keeps its query, and loses its fragment', () => {
  expect(localPath('/w/acme/issues/i-1?tab=diff#top')).toBe('/w/acme/issues/i-1?tab=diff');
});

test.each([
  'https://other.example/',
  '//other.example',
  '/\\other.example',
  '/\t/other.example',
  '/.//other.example',
  'javascript:void(0)',
  'w/acme',
  '/auth/login',
  '/w/../auth/login',
  `/${'a'.repeat(3_000)}`,
])('next number %# is refused', (next) => {
  expect(() => localPath(next)).toThrow('next must be');
});

test('whatever is let through stays on this server, and fits in a header', () => {
  const unit = fc.constantFrom(
    '/',
    '\\',
    '.',
    '..',
    '%2e',
    '\t',
    '\n',
    '@',
    ':',
    '#',
    '?',
    'é',
    'a.b',
  );
  fc.assert(
    fc.property(fc.string({ unit }), (rest) => {
      let path = '/';
      try {
        path = localPath(`/${rest}`);
      } catch {
        fc.pre(false);
      }
      expect(new URL(path, 'https://cadre.example/auth/callback').host).toBe('cadre.example');
      expect(path).toMatch(/^[\x21-\x7e]+$/);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});
