import { describe, expect, test } from 'vitest';
import { editedIn as edited } from './edited.test-support.js';

const fn = (name: string, body: string) => `export function ${name}(a, b) {\n  return ${body};\n}`;

describe('what is not asked for', () => {
  test("Python's // is no comment", async () => {
    const code = (body: string) => `def mid_of(a):\n    n = len(a) // ${body}\n`;
    const answer = code('2\n    return a[n // 1]');
    const { files } = await edited('mid_of is wrong', [answer], { start: { 'a.py': code('3') } });
    expect(files['a.py']).toBe(answer);
  });

  test.each(['\t', '  '])(
    'indentation stays %j, and other indentation is no change',
    async (step) => {
      const code = (indent: string, value: number) =>
        `func Limit() int {\n${indent}if on {\n${indent}${indent}return ${value}\n${indent}}\n}\n`;
      const answers = [code('    ', 1), code('    ', 2)];
      const { files } = await edited('Limit is too low', answers, {
        start: { 'a.go': code(step, 1) },
      });
      expect(files['a.go']).toBe(code(step, 2));
    },
  );

  test('other quotes, new remarks, spare functions and a demonstration are taken back', async () => {
    const start = { 'a.js': "// Ours.\nshow('one');\nshow('two');\nshow(3);\n" };
    const answer =
      '// First.\nshow("one")\nshow("two"); // Second.\n// Changed.\nshow(4);\n\nfunction spare() {\n}\n\nconsole.log(1);';
    const { files } = await edited('Show 4 at the end of a.js', [answer], { start });
    expect(files['a.js']).toBe(start['a.js'].replace('3', '4'));
  });
});

describe('imports', () => {
  const go = (imports: string, body: string) =>
    `package a\r\n\r\n${imports}func Shout(s string) string {\r\n\treturn ${body}\r\n}\r\n`;
  test.each([
    [go('', 's'), 'strings.ToUpper(s)', 'import "strings"\r\n\r\n'],
    [go('import "fmt"\r\n\r\n', 'fmt.Sprint(s)'), 's + "!"', ''],
    [
      go('import (\r\n\t"fmt"\r\n)\r\n\r\n', 'fmt.Sprint(s)'),
      'fmt.Sprint(errors.New(s))',
      'import (\r\n\t"errors"\r\n\t"fmt"\r\n)\r\n\r\n',
    ],
  ])('follow what Go code uses (%#)', async (before, body, imports) => {
    const answer = `func Shout(s string) string {\n\treturn ${body}\n}`;
    const { files } = await edited('Shout is too quiet', [answer], { start: { 'a.go': before } });
    expect(files['a.go']).toBe(go(imports, body));
  });

  test("go below a Python file's docstring", async () => {
    const start = { 'a.py': '"""Sizes."""\n\ndef half_up(n):\n    return n // 2\n' };
    const answer = 'def half_up(n):\n    return math.ceil(n / 2)';
    const { files } = await edited('half_up rounds down', [answer], { start });
    expect(files['a.py']).toBe(`"""Sizes."""\n\nimport math\n\n\n${answer}\n`);
  });

  test('bring in a function of another file, which the model is shown', async () => {
    const start = {
      'src/a.js': `${fn('netPrice', 'a')}\n`,
      'lib/b.js': `${fn('takeAway', 'a - b')}\n`,
    };
    const answer = fn('netPrice', 'takeAway(a, b)');
    const { files, model } = await edited('netPrice should use takeAway', [answer], { start });
    expect(model.prompts[0]).toContain('a - b');
    expect(files['src/a.js']).toBe(`import { takeAway } from '../lib/b.js';\n\n${answer}\n`);
  });
});
