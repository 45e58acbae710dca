import { describe, expect, test } from 'vitest';
import type { Answer } from '../local-model.js';
import { editedIn, type Files, type Given } from './edited.test-support.js';

const fn = (name: string, body: string) => `export function ${name}(a, b) {\n  return ${body};\n}`;
const MATH = `// Sums.\n${fn('add', 'a - b')}\n\n${fn('scale', 'a * b')}\n`;
const MENDED = MATH.replace('a - b', 'a + b');
const RIGHT = fn('add', 'a + b');
const TEST = `import { add } from '../src/math.js';\n\ntest('two and two', () => {\n  equal(add(2, 2), 4);\n});\n`;
const OUTPUT = `ok 1 - other\nnot ok 2 - two and two\n  0 !== 4\n  at file:///box/checkout/test/sums.test.js:4:3\n`;
const REPOSITORY: Files = {
  'test/sums.test.js': TEST,
  'src/other.js': `${fn('pass', 'a')}\n`,
  'src/math.js': MATH,
};
const sums = (files: Files) => files['src/math.js']!.includes('a + b');

const edited: typeof editedIn = (title, answers, given) =>
  editedIn(title, answers, { start: REPOSITORY, output: OUTPUT, ...given });

describe('which file', () => {
  test.each(['Make the failing test pass', 'Fix the test in test/sums.test.js'])(
    '"%s" changes the function that the test calls, and not the test',
    async (title) => {
      const { report, files, model } = await edited(title, [RIGHT], { passes: sums });
      expect(report).toEqual({ outcome: 'done', summary: 'Changed add in src/math.js.' });
      expect(files).toEqual({ ...REPOSITORY, 'src/math.js': MENDED });
      expect(model.prompts[0]).toMatch(/equal\(add\(2, 2\), 4\).*0 !== 4/s);
      expect(model.prompts[0]).not.toContain('scale');
    },
  );

  test('a test is changed when that is what is asked', async () => {
    const longer = `${TEST}test('zero', () => equal(add(0, 0), 0));\n`;
    const { files } = await edited('Add a test for zero', [longer]);
    expect(files).toEqual({ ...REPOSITORY, 'test/sums.test.js': longer });
  });

  test('files that are named change together, and one that is only cited does not', async () => {
    const start = { 'a/one.txt': '1\n', 'two.txt': '2\n', 'three.txt': '3\n' };
    const { files } = await edited(
      'Use words in ONE.txt and ./two.txt, like three.txt.',
      ['one', 'two'],
      { start },
    );
    expect(files).toEqual({ ...start, 'a/one.txt': 'one\n', 'two.txt': 'two\n' });
  });

  test('it gives up at once when two files are as likely and no check can tell', async () => {
    const start = Object.fromEntries(
      ['a.js', 'b.js', 'c.js'].map((path, at) => [path, `${fn(at ? 'sumUp' : 'other', 'a')}\n`]),
    );
    const { report } = await edited('sumUp is wrong', [], { start });
    expect(report.summary).toContain('cannot tell whether b.js or c.js is meant');
  });

  test('a new file is created when asked', async () => {
    const { files } = await edited('Create `src/half.js` for halving', [
      `// src/half.js\n${fn('half', 'a / 2')}`,
    ]);
    expect(files).toEqual({ ...REPOSITORY, 'src/half.js': `${fn('half', 'a / 2')}\n` });
  });

  test.each<[string, string, Given]>([
    ['outside the write paths', 'Fix src/math.js', { mayWrite: (path) => path !== 'src/math.js' }],
    ['outside the checkout', 'Create ../up.js', { start: {} }],
    ['that is not UTF-8', 'Fix old.txt', { start: { 'old.txt': 'caf\uFFFD\n' } }],
  ])('a file %s is never written', async (_, title, options) => {
    const { report, files } = await edited(title, [], options);
    expect(report).toMatchObject({
      outcome: 'failed',
      summary: expect.stringContaining('no file'),
    });
    expect(files).toEqual(options.start ?? REPOSITORY);
  });
});

describe('what is kept', () => {
  const many = Array.from(
    { length: 2000 },
    (_, index) => `def rate_${index}():  \r\n    return ${index}\r\n\r\n`,
  ).join('');

  test('one method of a large file is rewritten, and every other byte stays', async () => {
    const content = `\uFEFF${many}class Till:\r\n    def refund(self, n):\r\n        # In cents.\r\n        self.paid -= n\r\n        return 0\r\n\r\n${many}`;
    const answer = 'def refund(self, n):\n    self.paid -= n\n    return n\n\nprint(refund(1))';
    const { files, model } = await edited('refund should return the amount', [answer], {
      start: { 'till.py': content },
    });
    expect(files['till.py']).toBe(content.replace('        return 0', '        return n'));
    expect(model.prompts[0]!.length).toBeLessThan(500);
  });

  test('a function keeps its comment and its export', async () => {
    const { files } = await edited('add subtracts, and is static', [
      '// Mine.\nfunction add(a, b) {\n  return a + b;\n}',
    ]);
    expect(files['src/math.js']).toBe(MENDED);
  });

  test('a new function goes after the one most like it', async () => {
    const answer = `${fn('shrink', 'a / b')}\n\n${fn('scale', 'b')}`;
    const { files } = await edited('Add a shrink function, the opposite of scale', [answer]);
    expect(files['src/math.js']).toBe(`${MATH}\n${fn('shrink', 'a / b')}\n`);
  });

  test('in a long text only the paragraph that matters is rewritten, once', async () => {
    const content = `${'Some words.\n\n'.repeat(300)}The port\nis 80.\n\nMore words.\n`;
    const answer = 'The port\nis 81.\n\nThe port\nis 81.';
    const { files } = await edited('Say that the port is 81', [answer], {
      start: { 'notes.md': content },
    });
    expect(files['notes.md']).toBe(content.replace('80', '81'));
  });

  const listed = {
    'src/math.js': `${MATH.replaceAll('export ', '')}\nmodule.exports = { add, scale };\n`,
  };
  test.each<[string, string | Answer, string, Files?]>([
    ['Tidy up src/math.js', `// Sums.\n${RIGHT}`, 'lost scale'],
    ['Tidy up src/math.js', `// Sums.\n${RIGHT}\n// ... as before`, 'left code out'],
    ['Tidy up src/math.js', { text: MENDED, truncated: true }, 'did not end'],
    ['Tidy up notes.md', '\n', 'was empty', { 'notes.md': 'Words.\n' }],
    ['Tidy up src/math.js', MATH, 'changed nothing'],
    [
      'Tidy up src/math.js',
      listed['src/math.js'].replace('add, ', ''),
      'no longer exports add',
      listed,
    ],
    ['add subtracts', fn('add', 'plus(a, b)'), 'called plus, which does not exist'],
    ['add subtracts', fn('add', '(a + b'), 'unbalanced'],
  ])(
    '"%s" fails on an answer that spoils the file (%#)',
    async (title, answer, cause, start = REPOSITORY) => {
      const { report, files } = await edited(title, Array(4).fill(answer), { start });
      expect(report).toMatchObject({ outcome: 'failed', summary: expect.stringContaining(cause) });
      expect(files).toEqual(start);
    },
  );
});

describe('the check', () => {
  test('a failure is fed back, and the next try starts from the original', async () => {
    const { report, files, model } = await edited('add subtracts', [fn('add', 'a % b'), RIGHT], {
      passes: sums,
    });
    expect(report.outcome).toBe('done');
    expect(files['src/math.js']).toBe(MENDED);
    expect(model.prompts[0]).not.toContain('0 !== 4');
    expect(model.prompts[1]).toMatch(/a - b.*0 !== 4/s);
  });

  test('it gives up after four tries, checks no answer twice, and leaves the files as they were', async () => {
    const answers = ['a', 'b', 'a', 'b'].map((body) => fn('add', body));
    const { report, files, checks } = await edited('add subtracts', answers, { passes: sums });
    expect(report).toMatchObject({
      outcome: 'failed',
      summary: expect.stringContaining('0 !== 4'),
    });
    expect({ files, checks }).toEqual({ files: REPOSITORY, checks: 2 });
  });

  test('a later attempt hears what a reviewer asked, and does not repeat the first', async () => {
    const { model } = await edited('add subtracts', [RIGHT], {
      feedback: ['Mind the sign.'],
    });
    expect(model.prompts[0]).toContain('Mind the sign.');
    expect(model.questions[0]!.temperature).toBeGreaterThan(0);
  });
});
