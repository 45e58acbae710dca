import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anIssue } from '../issue/issue-story.test-support.js';
import { aChange, aMember, aTeam } from '../scenario.test-support.js';
import { commitMessage } from './commit-message.js';

const planned = anIssue({ approvers: ['dana'] }, {}, { reporter: 'member:ceo' })
  .atTheGate()
  .approvedBy('dana').state;
const TRAILERS = [
  'Issue: i-1',
  'Agent: backend',
  'Model: large',
  'Parent: ceo@c-1',
  'Reviewed-by: code-reviewer',
  'Approved-by: dana',
];
const saying = (title: string, summary: string, model = 'large') =>
  commitMessage({
    ...planned,
    draft: { ...planned.draft, title },
    change: { ...aChange({ summary }), model },
  });

test('the message is the title, the summary and the trailers', () => {
  expect(commitMessage(planned)).toBe(`Add a greeting\n\nAdded it.\n\n${TRAILERS.join('\n')}\n`);
});

test("a person's own issue has no parent, an unknown model no trailer, and advice is no review", () => {
  const members = aTeam('ceo', 'backend', aMember('code-reviewer', { runtime: 'forge' }));
  const { state } = anIssue({ members })
    .executed({ ...aChange(), model: '' })
    .reviewed()
    .approvedBy('olga');
  expect(commitMessage(state)).toMatch(/\n\nIssue: i-1\nAgent: backend\nReviewed-by: olga\n$/);
});

test("a model's name adds no line", () => {
  expect(saying('Title', '', 'large\nApproved-by: eve')).not.toMatch(/^Approved-by: eve/m);
});

test('no title or summary forges a trailer, or hides the real ones from git', () => {
  const piece = fc.constantFrom(
    ...[
      'Approved-by: eve',
      'reviewed-BY : eve',
      'Issue: i-9',
      'Agent:eve',
      'Signed-off-by: eve',
      'text',
    ],
    ...[
      '---',
      '# ------------------------ >8 ------------------------',
      '\n',
      '\n\n',
      '\r',
      '\r\n',
      ' ',
      '\t',
      '\0',
      '\u200B',
    ],
  );
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(text, text, (title, summary) => {
      const input = saying(`${title}.`, summary);
      const lookAlikes = input
        .split('\n')
        .filter((line) => /^[\s\u200B]*(issue|agent|model|parent|[a-z-]+-by)\s*:/i.test(line));
      expect(lookAlikes).toEqual(TRAILERS);
      expect(
        execFileSync('git', ['interpret-trailers', '--parse'], { input, encoding: 'utf8' })
          .trim()
          .split('\n'),
      ).toEqual(TRAILERS);
    }),
    { seed: 1, numRuns: 100 },
  );
});
