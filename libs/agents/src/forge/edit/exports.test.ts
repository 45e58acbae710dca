import { expect, test } from 'vitest';
import { editedIn } from './edited.test-support.js';
import { hasIntricateExports, withExport } from './exports.js';
import { TextFile } from './text-file.js';

const file = (content: string) => new TextFile('a', content);

test.each([
  ['__all__ = ("a", "b")\n', '__all__ = ("a", "b", "c")\n'],
  ["__all__ = ('a',)\n", "__all__ = ('a', 'c',)\n"],
  ['__all__ = [\r\n    "a",\r\n]\r\n', '__all__ = [\r\n    "a",\r\n    "c",\r\n]\r\n'],
  ['module.exports = { a, b };', 'module.exports = { a, b, c };'],
  ["export { x } from './x.js';\nexport { a };", "export { x } from './x.js';\nexport { a, c };"],
])('%j gains a name in its own style', (before, after) => {
  expect(withExport(file(before), 'c').content).toBe(after);
});

test.each([
  ['__all__ = ["a"]', '_c'],
  ['__all__ = ["a", "c"]', 'c'],
  ['export async function c() {}\nexport { a };', 'c'],
  ['function c() {}', 'c'],
])('%j does not gain %s', (content, name) => {
  expect(withExport(file(content), name).content).toBe(content);
});

test.each(['module.exports = a;', 'module.exports = { a: b() };', '__all__ = []'])(
  '%j is left to the model',
  (content) => expect(hasIntricateExports(file(content))).toBe(true),
);

test('the model writes only the new function of a module that lists its exports', async () => {
  const old = 'def hashkey(*args):\n    return args\n';
  const added = 'def pathkey(*parts):\n    return hashkey(*map(str, parts))\n';
  const { files, model } = await editedIn('In keys.py, add a function pathkey', [added], {
    start: { 'keys.py': `__all__ = ("hashkey",)\n\n\n${old}` },
  });
  expect(model.prompts[0]).toContain('Write only the new function');
  expect(files['keys.py']).toBe(`__all__ = ("hashkey", "pathkey",)\n\n\n${old}\n\n${added}`);
});
