import fc from 'fast-check';
import picomatch from 'picomatch';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SHARED_PATHS, mayOverlap, normaliseWritePath, pathMatcher } from './index.js';

const SEEDED = { seed: 32, numRuns: 2000 };

const joined = (parts: fc.Arbitrary<string>, separator: string, maxLength: number) =>
  fc.array(parts, { minLength: 1, maxLength }).map((each) => each.join(separator));
const paths = joined(joined(fc.constantFrom('a', 'b', 'a.js'), '', 2), '/', 3);
const globName = joined(
  fc.constantFrom('a', 'b', 'a.js', '*', '?', '[ab]', '[^a]', '{a,b}'),
  '',
  2,
);
const globs = joined(fc.oneof(globName, fc.constant('**')), '/', 3);

describe('normaliseWritePath', () => {
  test.each([
    ['./src/a.js', 'src/a.js'],
    ['src/', 'src/**'],
    ['src/**/', 'src/**'],
    [' src//./a ', 'src/a'],
    ['.', '**'],
    ['app/[...slug]/page.tsx', 'app/[...slug]/page.tsx'],
  ])('spells %j as %j', (glob, normal) => {
    expect(normaliseWritePath(glob)).toBe(normal);
  });

  test.each([
    [' ', 'is empty'],
    ['/etc/passwd', 'is absolute'],
    ['C:\\src', 'is absolute'],
    ['src/../../x', 'holds ..'],
    ['{..,src}/x', 'holds ..'],
    ['!src/gen/**', 'is negated'],
    ['src\\a.js', 'backslash'],
    ['a\nb', 'control character'],
    ['{a,b}'.repeat(40), 'at most 64'],
    ['a'.repeat(2000), 'at most 1024'],
  ])('refuses case %#', (glob, cause) => {
    expect(() => normaliseWritePath(glob)).toThrow(cause);
  });
});

describe('pathMatcher', () => {
  test.each([
    ['src/**', 'src/.env', true],
    ['**/*.yml', '.github/workflows/ci.yml', true],
    ['src', 'src/deep/a.js', true],
    ['src', 'src2/a.js', false],
    ['Acme.Api', 'Acme.Api/Program.cs', true],
    ['chart.js/**', 'chart.js/index.js', true],
    ['*.md', 'docs/a.md', false],
    ['src/*.{ts,tsx}', 'src/a.tsx', true],
    ['{src/{a,b},lib}/**', 'src/b/x', true],
    ['src/*.[jt]s', 'src/a.ts', true],
    ['v[0-9]/*', 'vx/a', false],
    ['app/[id]/page.tsx', 'app/[id]/page.tsx', true],
    ['app/(shop)/[[...slug]]/*.tsx', 'app/(shop)/[[...slug]]/page.tsx', true],
    ['{{name}}/a{1,2}.txt', '{{name}}/a{1,2}.txt', true],
    ['?.txt', '😀.txt', true],
    ['a.txt', '*.txt', false],
  ])('%s on %s is %s', (glob, path, matches) => {
    expect(pathMatcher([glob])(path)).toBe(matches);
  });

  test('no globs cover nothing', () => {
    expect(pathMatcher([])('a')).toBe(false);
  });

  test('lock files are shared at any depth', () => {
    const files = ['package-lock.json', 'crates/x/Cargo.lock', 'package.json'];
    expect(files.map(pathMatcher(DEFAULT_SHARED_PATHS))).toEqual([true, true, false]);
  });

  test('globs that would make a regular expression backtrack for ever still end', () => {
    expect(pathMatcher([`${'*a'.repeat(100)}b`])('a'.repeat(255))).toBe(false);
    expect(pathMatcher([`${'**/a/'.repeat(100)}b`])(`${'a/'.repeat(500)}c`)).toBe(false);
  });

  test('wildcards mean what they mean to picomatch', () => {
    // The two differ on purpose over what a path with no wildcard, or a last `**`, covers.
    const comparable = globs.filter((glob) => /[*?]/.test(glob) && !glob.endsWith('**'));
    fc.assert(
      fc.property(comparable, paths, (glob, path) => {
        expect(pathMatcher([glob])(path)).toBe(picomatch.isMatch(path, glob, { dot: true }));
      }),
      SEEDED,
    );
  });
});

describe('mayOverlap', () => {
  test.each([
    ['src/a/**', 'src/b/**', false],
    ['a.js', 'b.js', false],
    ['**/*.md', 'src/x.ts', false],
    ['**/*.md', '**/*.ts', false],
    ['src/a*', 'src/b*', false],
    ['src/*.ts', 'src/a/**', false],
    ['app/[id]/**', 'app/[slug]/**', false],
    ['src', 'src/a.js', true],
    ['**/*.md', 'src', true],
    ['src/**', '**/*.md', true],
    ['src/a*', 'src/*b', true],
    ['src/{a,b}/**', 'src/b/c.js', true],
  ])('%s and %s: %s', (a, b, overlap) => {
    expect([mayOverlap([a], [b]), mayOverlap([b], [a])]).toEqual([overlap, overlap]);
  });

  test('no write paths are the whole repository', () => {
    expect([mayOverlap([], ['a']), mayOverlap(['a'], []), mayOverlap([], [])]).not.toContain(false);
  });

  test('lists too large to compare are taken to overlap', () => {
    const list = (folder: string, length: number) =>
      Array.from({ length }, (_, index) => `${folder}/${index}/${'{a,b}'.repeat(6)}`);
    expect(mayOverlap(list('a', 2), list('b', 2))).toBe(false);
    expect(mayOverlap(list('a', 200), list('b', 200))).toBe(true);
  });

  test('any two globs that cover one path overlap', () => {
    let pairs = 0;
    fc.assert(
      fc.property(paths, fc.array(globs, { minLength: 30, maxLength: 30 }), (path, all) => {
        const covering = all.filter((glob) => pathMatcher([glob])(path));
        const apart = covering.filter((a) => covering.some((b) => !mayOverlap([a], [b])));
        pairs += covering.length ** 2;
        expect(apart).toEqual([]);
      }),
      { ...SEEDED, numRuns: 300 },
    );
    expect(pairs).toBeGreaterThan(5000);
  });
});
