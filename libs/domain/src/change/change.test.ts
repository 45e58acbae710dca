import { expect, test } from 'vitest';
import { aChange } from '../scenario.test-support.js';
import { digestedText, writeScope } from './change.js';

const change = aChange();

test('the digest covers source, branch, base and tree', () => {
  const others = [{ branch: 'next' }, { base: 'newer' }, { tree: 'two' }].map((part) =>
    digestedText('api', { ...change, ...part }),
  );
  expect(new Set([digestedText('api', change), digestedText('web', change), ...others]).size).toBe(
    5,
  );
});

test('it covers the summary only where there is no diff', () => {
  const reworded = { ...change, summary: 'Other words.' };
  expect(digestedText('api', reworded)).toBe(digestedText('api', change));
  expect(digestedText('api', { ...reworded, files: [] })).not.toBe(
    digestedText('api', { ...change, files: [] }),
  );
});

test('an issue may write its write paths and the shared paths, or anything if it names none', () => {
  const paths = ['src/a.ts', 'docs/a.md', 'package-lock.json'];
  expect(paths.filter(writeScope(['src/**'], ['package-lock.json']))).toEqual([
    'src/a.ts',
    'package-lock.json',
  ]);
  expect(paths.filter(writeScope([], ['package-lock.json']))).toEqual(paths);
});
