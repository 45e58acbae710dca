import { describe, expect, test } from 'vitest';
import { editedIn, type Files, type Given } from '../edit/edited.test-support.js';
import { readChores } from './read-chores.js';

describe('reading a request', () => {
  const rename = { kind: 'rename', from: 'getRow', to: 'loadRow' };
  test.each([
    ['Rename getRow to loadRow', rename],
    ['Could you rename the function `getRow()` to `loadRow` everywhere?', rename],
    ['getRow is misleading. Rename getRow to loadRow and update all its callers.', rename],
    ['Rename getRow to loadRow\nIn db.js, rename getRow to loadRow. Update the tests too.', rename],
    ['Table.getRow should be called loadRow.', { ...rename, within: 'Table' }],
    ['Rename db.js to rows.js', { kind: 'move file', to: 'rows.js' }],
    ['Move src/db.js into src/store/', { kind: 'move file', from: 'src/db.js', to: 'src/store/' }],
    ['Delete old.sh, because nothing runs it.', { kind: 'delete file', path: 'old.sh' }],
    ['Remove the unused function getRow from db.js', { kind: 'delete function', name: 'getRow' }],
  ])('"%s" is one chore and nothing more', (request, chore) => {
    expect(readChores(request)).toMatchObject({ chores: [chore], rest: '' });
  });

  test.each([
    'Remove duplicates from the list',
    'Remove console.log from db.js',
    'Remove db.js from the build',
    'Remove old.sh references',
    'Delete cache.json for each user who logs out',
    'Remove the cleanUp function call in db.js',
    "Don't delete old.sh",
    'Move the button to the left',
    'getRow should be called once',
  ])('"%s" is no chore', (request) => {
    expect(readChores(request)).toEqual({ chores: [], rest: request });
  });

  test.each([
    'Rename getRow to loadRow and make it return null for a missing row',
    'Rename getRow to loadRow. It should return null for a missing row.',
    'Rename getRow to loadRow. Cache it and return null for a missing row.',
    'Rename getRow to loadRow, so that it is clear, and return null for a missing row',
  ])('"%s" asks for more', (request) => {
    expect(readChores(request)).toMatchObject({ chores: [rename] });
    expect(readChores(request).rest).toContain('return null');
  });
});

async function done(request: string, start: Files, given: Given = {}) {
  const { report, files } = await editedIn(request, [], { start, ...given });
  expect(report.outcome, report.summary).toBe('done');
  return files;
}

describe('a rename', () => {
  test('reaches callers, tests, comments and docs, but no string or data', async () => {
    const project = (name: string) => ({
      'db.js': `\uFEFF// ${name} reads.\r\nexport function ${name}() {\r\n  log('getRow', getRows);\r\n}`,
      'db.test.js': `import { ${name} } from './db.js';\nshow(\`getRow: \${${name}()}\`);\n`,
      'README.md': `Call ${name}.\n`,
      'api.yaml': 'operation: getRow\n',
    });
    expect(await done('Rename getRow to loadRow', project('getRow'))).toEqual(project('loadRow'));
  });

  test('of an English word leaves its other meanings alone', async () => {
    const project = (name: string) => ({
      'sums.py': `__all__ = ["${name}"]\n\ndef ${name}(cart):\n    # The total.\n    return cart.total\n`,
      'main.py': `import sums\nprint(f"total {sums.${name}(cart)}")\n`,
      'other.py': 'for total in totals:\n    pass\n',
    });
    expect(await done('Rename total to cost', project('total'))).toEqual(project('cost'));
  });

  test('of a parameter stays in its function', async () => {
    const project = (name: string) => ({
      'a.go': `func Twice(${name} int) int {\n\treturn ${name} * p.n\n}\n\nfunc Same(n int) int {\n\treturn n\n}\n`,
    });
    const request = 'Rename the parameter n of Twice to count';
    expect(await done(request, project('n'))).toEqual(project('count'));
  });

  test('is followed by the model when more is asked', async () => {
    const start = { 'db.js': 'function getRow() {\n  return 0;\n}\n' };
    const answer = 'function loadRow() {\n  return null;\n}';
    const request = 'Rename getRow to loadRow and make it return null';
    expect((await editedIn(request, [answer], { start })).files['db.js']).toBe(`${answer}\n`);
  });
});

test('a moved file takes its own imports and those of others along', async () => {
  const files = await done('Move src/db.ts to src/store/rows.ts', {
    'src/db.ts': "import './log.js';\n",
    'src/app.ts': "import './db.js';\nimport './db';\nimport '../db.js';\n",
    'README.md': 'See src/db.ts.\n',
  });
  expect(files).toEqual({
    'src/store/rows.ts': "import '../log.js';\n",
    'src/app.ts': "import './store/rows.js';\nimport './store/rows';\nimport '../db.js';\n",
    'README.md': 'See src/store/rows.ts.\n',
  });
});

test('a renamed Python module is still imported', async () => {
  const files = await done('Rename db.py to rows.py', {
    'app/db.py': '',
    'app/a.py': 'from .db import get\nfrom app.db import put\nfrom app import db\n',
  });
  expect(files).toEqual({
    'app/rows.py': '',
    'app/a.py': 'from .rows import get\nfrom app.rows import put\nfrom app import rows as db\n',
  });
});

const one = '// One.\nfunction one() {\n}\n';
const PROJECT = {
  'db.js': `${one}\nfunction two() {\n}\n`,
  'app.js': "import { two } from './db.js';\n",
  'a/old.sh': '',
  'b/old.sh': '',
};

test('a file or function that nothing uses is deleted', async () => {
  const files = await done('Delete a/old.sh. Remove the function one.', PROJECT);
  expect(files).toEqual({ ...PROJECT, 'a/old.sh': undefined, 'db.js': 'function two() {\n}\n' });
});

test.each<[string, string, Given?]>([
  ['Delete db.js', 'app.js still uses db.js'],
  ['Delete the function two', 'app.js still uses two'],
  ['Delete old.sh', 'nothing to delete'],
  ['Delete ../db.js', 'nothing to delete'],
  ['Move db.js to app.js', 'cannot move'],
  ['Move db.js to ../db.js', 'cannot move'],
  [
    'Rename three to tres',
    'nothing to rename',
    { start: { 'a.js': "import { three } from 'x';\nfunction f() {\n  three();\n}\n" } },
  ],
  ['Rename one to two', 'already uses the name two'],
  ['Rename one to uno', 'defined more than once', { start: { ...PROJECT, 'more.js': one } }],
  ['Rename two to dos', 'app.js is outside', { mayWrite: (path) => path !== 'app.js' }],
  ['Move db.js to lib/db.js. Rename two to dos.', 'the check failed', { passes: () => false }],
])('"%s" is given up (%s), and no file changes', async (request, cause, given = {}) => {
  const { report, files } = await editedIn(request, [], { start: PROJECT, ...given });
  expect(report).toMatchObject({ outcome: 'failed', summary: expect.stringContaining(cause) });
  expect(files).toEqual(given.start ?? PROJECT);
});
