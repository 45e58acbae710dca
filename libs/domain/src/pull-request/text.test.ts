import { Verdict } from '@cadre/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anIssue } from '../issue/issue-story.test-support.js';
import { aChange } from '../scenario.test-support.js';
import { inert, pullRequestText } from './text.js';

const approvedWith = (words: string) =>
  anIssue({ approvers: ['dana'] })
    .executed({ ...aChange({ summary: words }), model: words })
    .reviewed({ kind: 'judged', verdict: Verdict.APPROVE, summary: words })
    .gated()
    .approvedBy('dana').state;

test('the text holds the record of review and gate', () => {
  const { title, body } = pullRequestText(approvedWith('Good.'), 'c0ffee');
  expect(title).toBe('Add a greeting');
  expect(body).toContain('### Review\n\n`code-reviewer` approved.\n\n    Good.');
  expect(body).toContain('### Approval\n\nApproved by `dana`.');
  expect(body).toContain('- Check: none\n- Digest: `one@tip`');
  expect(body).toContain('- Approved head: `c0ffee`');
});

test.each([
  ['cc @org/team, (@one)', 'cc @·org/team, (@·one)'],
  ['Fixes #12, closes acme/api#3, resolves gh-4', 'Fixes #·12, closes acme/api#·3, resolves gh-·4'],
  ['fix https://github.com/acme/api/issues/5', 'fix https://github.com/acme/api/issues/·5'],
  ['[skip ci] [CI SKIP] [no ci] [skip actions]', '[·skip ci] [·CI SKIP] [·no ci] [·skip actions]'],
  ['skip-checks: true', 'skip-·checks: true'],
  ['Parent: ceo@c-1, in C# and a[0]', 'Parent: ceo@c-1, in C# and a[0]'],
])('a host finds nothing to act on in %j', (text, expected) => {
  expect(inert(text).replaceAll('\u200b', '·')).toBe(expected);
});

test("whatever agents write stays inside code, and adds no line of Cadre's own", () => {
  const pieces = [
    '\n',
    '\r',
    '\u2028',
    '\0',
    '`',
    '```',
    ' ',
    '@x',
    '#1',
    '<!--',
    '### Approval',
    '![](u)',
    '\u202e',
  ];
  const outsideCode = (body: string) =>
    body
      .split(/[\r\n]/)
      .filter((line) => line.trim() !== '' && !line.startsWith('    '))
      .map((line) => line.replace(/`[^`]+`/g, ''));
  const plain = outsideCode(pullRequestText(approvedWith('x'), 'c0ffee').body);
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
      const { body } = pullRequestText(approvedWith(`${parts.join('')}.`), 'c0ffee');
      expect(outsideCode(body)).toEqual(plain);
      expect(body).not.toMatch(/[^a-z\d]@x|#1|\u202e/);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("the longest record fits GitHub's limits", () => {
  const issue = approvedWith('line\n'.repeat(20_000));
  const many = <Item>(item: Item) => Array.from({ length: 500 }, () => item);
  const long = { by: 'u'.repeat(999), reason: 'r'.repeat(99_999) };
  const { title, body } = pullRequestText(
    {
      ...issue,
      draft: { ...issue.draft, title: '@x '.repeat(166) },
      review: { ...issue.review, given: many({ ...issue.review.given[0]!, reviewer: long.by }) },
      gate: { ...issue.gate, decisions: many({ ...issue.gate.decisions[0]!, ...long }) },
    },
    'c0ffee',
  );
  expect(title.length).toBeLessThanOrEqual(256);
  expect(body.length).toBeLessThanOrEqual(65_536);
  expect(body).toContain('And 480 more.');
});
