import { expect, test } from 'vitest';
import { type Line, rowsOf } from './diff-rows.js';
import { spansOf } from './spans.js';

const patch = (name: string, ...hunk: string[]) =>
  [`diff --git a/${name} b/${name}`, `--- a/${name}`, `+++ b/${name}`, ...hunk, ''].join('\n');
const linesOf = (diff: string) => rowsOf(diff).filter((row): row is Line => row.kind === 'line');

test('each line has its numbers, also where its text looks like a header', () => {
  const diff = patch('a.sql', '@@ -7,2 +7,3 @@', ' kept', '--- a/old', '+++ b/new', '+@@ -1 +1 @@');
  expect(linesOf(diff).map(({ before, after, sign, text }) => [before, after, sign, text])).toEqual(
    [
      [7, 7, ' ', 'kept'],
      [8, undefined, '-', '-- a/old'],
      [undefined, 8, '+', '++ b/new'],
      [undefined, 9, '+', '@@ -1 +1 @@'],
    ],
  );
});

test('a change with no lines to show still has its file, and says what happened to it', () => {
  const diff = [
    ...['diff --git a/old name b/new name', 'similarity index 100%'],
    ...['rename from old name', 'rename to new name'],
    ...['diff --git a/run.sh b/run.sh', 'old mode 100644', 'new mode 100755'],
    ...['diff --git a/logo.png b/logo.png', 'new file mode 100644', 'index 0000000..1111111'],
    'Binary files /dev/null and b/logo.png differ',
    ...['diff --git "a/caf\\303\\251" "b/caf\\303\\251"', 'deleted file mode 100644'],
    'index e69de29..0000000\n',
  ].join('\n');
  expect(rowsOf(diff)).toMatchObject([
    { path: 'new name', notes: ['was old name'] },
    { path: 'run.sh', notes: ['executable'] },
    { path: 'logo.png', notes: ['new', 'binary'] },
    { path: 'café', notes: ['deleted'] },
  ]);
});

test('a very long line is cut into rows, and nothing of it is lost', () => {
  const text = `${'x'.repeat(1999)}😀\r${'y'.repeat(3000)}`;
  const lines = linesOf(patch('min.js', '@@ -0,0 +1 @@', `+${text}`));
  expect(lines.map(({ after }) => after)).toEqual([1, undefined, undefined]);
  expect(lines.map((line) => line.text).join('')).toBe(text);
});

test('colouring keeps every character, follows a comment over lines, and marks what was edited', () => {
  const hunk = [' /* one', ' two */', '-const a = "<b>";\r', '+const b = "<b>";\r', ' '];
  const lines = linesOf(patch('a.ts', '@@ -1,4 +1,4 @@', ...hunk));
  const spans = lines.map(spansOf);
  expect(spans.map((line) => line.map(({ text }) => text).join(''))).toEqual(
    hunk.map((line) => line.slice(1)),
  );
  expect(spans[1]).toEqual([{ text: 'two */', className: 'hljs-comment' }]);
  const edited = spans.flat().filter(({ className }) => className.includes('edited'));
  expect(edited.map(({ text }) => text)).toEqual(['a', 'b']);
});
