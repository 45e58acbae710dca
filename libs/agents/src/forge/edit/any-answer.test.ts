import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editedIn } from './edited.test-support.js';

const SUB = 'export function sub(a, b) {\n  return a - b;\n}\n';
const start = {
  'math.js': `export function add(a, b) {\n  return a - b;\n}\n\n${SUB}`,
  'other.js': 'export const other = 1;\n',
};

const line = fc.oneof(
  fc.constantFrom(
    ...['export function add(a, b) {', 'function sub() {', 'def add(a):', '  return a + b;', '}'],
    ...[
      '```',
      '```js',
      '// other.js',
      '// ...',
      '/*',
      '"""',
      '`',
      '',
      '\r',
      "import x from './x';",
    ],
  ),
  fc.string({ unit: 'binary', maxLength: 6 }),
);
const noise = fc.array(line, { maxLength: 4 }).map((lines) => lines.join('\n'));
const answer = fc.oneof(
  noise,
  fc
    .tuple(noise, noise, noise)
    .map(([a, b, c]) => `${a}\nexport function add(a, b) {\n${b}\n  return a + b;\n}\n${c}`),
);

test('whatever the model answers, it changes the named function alone, or nothing', async () => {
  const outcomes = new Set<string>();
  await fc.assert(
    fc.asyncProperty(answer, async (text) => {
      const { report, files } = await editedIn('Fix add in math.js', Array(20).fill(text), {
        start,
      });
      outcomes.add(report.outcome);
      if (report.outcome !== 'done') return void expect(files).toEqual(start);
      expect({ ...files, 'math.js': '' }).toEqual({ ...start, 'math.js': '' });
      expect(files['math.js']).toContain(SUB);
    }),
    { seed: 7, numRuns: 500 },
  );
  expect(outcomes.size).toBe(2);
});
