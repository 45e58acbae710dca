import { RiskLevel } from '@cadre/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assessRisk } from './index.js';

const { LOW, MEDIUM, HIGH } = RiskLevel;
const config = { sensitivePaths: ['src/ledger/**'], sensitiveWords: ['Tax rate'] };
const assess = (issue: object) =>
  assessRisk({ title: '', body: '', labels: [], paths: [], ...issue }, config);
const files = (count: number) => Array.from({ length: count }, (_, index) => `src/${index}.js`);

test.each([
  [{ title: 'Fix the LOGIN form' }, HIGH, 'authentication: mentions "login"'],
  [{ body: 'Rotate the API-key.' }, HIGH, 'secrets: mentions "api key"'],
  [{ labels: ['billing'] }, HIGH, 'payments: mentions "billing"'],
  [{ title: 'Speed up GitHub Actions' }, HIGH, 'CI: mentions "github actions"'],
  [{ paths: ['src/AuthService.ts'] }, HIGH, 'authentication: touches src/AuthService.ts'],
  [{ paths: ['db/migrations/**'] }, HIGH, 'migrations: touches db/migrations/**'],
  [{ paths: ['api/.env.production'] }, HIGH, 'secrets: touches api/.env.production'],
  [{ paths: ['envs/*.tf'] }, HIGH, 'infrastructure: touches envs/*.tf'],
  [{ paths: ['.github/workflows/test.yml'] }, HIGH, 'CI: touches .github/workflows/test.yml'],
  [{ paths: ['src/{cart,ledger}/**'] }, HIGH, 'marked as sensitive: touches src/ledger/**'],
  [{ title: 'Change the tax rate' }, HIGH, 'marked as sensitive: mentions "Tax rate"'],
  [{ title: 'Refactor the cart' }, MEDIUM, 'refactoring: mentions "refactor"'],
  [{ body: 'There is a race condition' }, MEDIUM, 'concurrency: mentions "race condition"'],
  [{ paths: ['proto/cart.proto'] }, MEDIUM, 'public interface: touches proto/cart.proto'],
  [{ paths: files(9) }, MEDIUM, 'more than 8 files: 9'],
])('%j has level %i', (issue, level, reason) => {
  expect(assess(issue)).toEqual({ level, reasons: [reason] });
});

test.each([
  { title: "Show the author's city to the secretary" },
  { title: 'Speed up the tokenizer', paths: ['src/authors.ts', 'src/circle.ts'] },
  { paths: ['src/**'] },
  { paths: files(8) },
])('%j is low', (issue) => {
  expect(assess(issue).level).toBe(LOW);
});

test('more text or more paths never lower the risk', () => {
  const words = fc.array(fc.constantFrom('auth', 'author', 'refactor', 'cart', 'api', 'key'));
  const level = (said: string[]) => assess({ body: said.join(' '), paths: said }).level;
  fc.assert(
    fc.property(words, words, (some, more) => level([...some, ...more]) >= level(some)),
    { seed: 51 },
  );
});
