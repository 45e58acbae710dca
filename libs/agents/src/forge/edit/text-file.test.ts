import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findDefinitions } from './definitions.js';
import { TextFile } from './text-file.js';

test('lines that are written again as they were keep every byte', () => {
  const contents = fc.array(fc.constantFrom('a', 'b', ' ', '\t', '\n', '\r\n'), { size: 'medium' });
  fc.assert(
    fc.property(fc.constantFrom('', '\uFEFF'), contents, fc.nat(), fc.nat(), (bom, parts, a, b) => {
      const content = bom + parts.join('');
      const file = new TextFile('a.txt', content);
      const [start = 0, end = 0] = [a, b]
        .map((at) => at % (file.lines.length + 1))
        .sort((x, y) => x - y);
      const again = file.lines.slice(start, end).map((line) => line.trimEnd());
      expect(file.replace({ start, end }, again)).toBe(content);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test.each([
  ['\uFEFFa\r\nb\r\n', '\uFEFFa\r\nx\r\ny\r\n'],
  ['a\r\nb', 'a\r\nx\r\ny'],
  ['a\nb\nc\r\n', 'a\nx\ny\nc\r\n'],
])('new lines in %j end as their neighbours do', (content, expected) => {
  expect(new TextFile('a.txt', content).replace({ start: 1, end: 2 }, ['x', 'y'])).toBe(expected);
});

test.each([
  ['JavaScript', '/** Doc. */\nexport async function f(\n  a,\n) {\n  if (a) {\n  }\n}'],
  ['an arrow', 'export const f = async (a) => {\n\n  return a;\n};'],
  ['a method', '  private async f(a: string): Promise<void> {\n    await a;\n  }'],
  ['Python', '@cache\ndef f(\n    a,\n):\n    def inner():\n        pass\n\n    return a'],
  ['Go', '// f does.\nfunc (s *S) f(a int) (int, error) {\n\treturn a, nil\n}'],
  ['Rust', 'pub(crate) fn f(a: u8) -> u8 {\n    a\n}'],
  ['Ruby', '  def self.f(a)\n    a\n  end'],
  [
    'Java',
    '    public static List<String> f(int a) throws IOException {\n        return a;\n    }',
  ],
])('a function is found in %s', (_, code) => {
  const file = new TextFile('a', `before = 1\n\n${code}\n\nif (after) {\n}\n`);
  expect(findDefinitions(file.lines).map((found) => [found.name, file.text(found)])).toEqual([
    ['f', code],
  ]);
});
