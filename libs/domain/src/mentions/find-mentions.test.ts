import { create } from '@bufbuild/protobuf';
import { MemberSchema } from '@cadre/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findMentions } from './index.js';

const members = Object.entries({
  code: 'Code',
  'code-reviewer': 'Code Reviewer',
  backend: 'Zoë',
}).map(([id, name]) => create(MemberSchema, { id, name }));

test.each([
  ['@backend, then @code and @BACKEND.', ['backend', 'code'], []],
  ['Over to @code reviewer', ['code-reviewer'], []],
  ['@Code Reviewers', ['code'], []],
  ["(@code-reviewer) **@ZOË**'s turn", ['code-reviewer', 'backend'], []],
  ['@code/@backend', ['code', 'backend'], []],
  [
    '@backends @backend-2 @Dana. @lee@example.com',
    [],
    ['backends', 'backend-2', 'dana', 'lee@example.com'],
  ],
  ['ops@backend.example and a+@backend', [], []],
  ['install @backend/client from https://example.com/@code', [], []],
  ['`@backend` and ``a ` @code`` but @dana', [], ['dana']],
  ['a stray ` before @backend', ['backend'], []],
  ['a stray `\r\n\r\n@backend and another `', ['backend'], []],
  ['```js\n@backend\n\n```\n@code', ['code'], []],
  ['````\n```\n@backend\n````\r\n@code', ['code'], []],
  ['> ~~~\n> @backend', [], []],
  ['```@backend``` @code', ['code'], []],
])('%j', (text, mentioned, users) => {
  expect(findMentions(text, members)).toEqual({ members: mentioned, users });
});

test('nothing inside a code span is a mention', () => {
  const inside = fc.array(fc.constantFrom('@backend', '@dana', ' ', 'x', '`', '.'));
  fc.assert(
    fc.property(inside, (parts) => {
      const ticks = '`'.repeat(parts.length + 1);
      const text = `see ${ticks} ${parts.join('')} ${ticks} @code`;
      expect(findMentions(text, members)).toEqual({ members: ['code'], users: [] });
    }),
    { seed: 101 },
  );
});

test.each(['@', '@a ', 'a.', '` `` ', '\n ', '> ', '://'])(
  'the longest comment of %j is read',
  (unit) => {
    const text = `@code @${unit.repeat((256 * 1024) / unit.length)}`;
    expect(findMentions(text, members).members).toEqual(['code']);
  },
);
