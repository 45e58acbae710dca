import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadWorkspaceFolder } from './index.js';
import { card, FILES, folder, load, root, SETTINGS } from './workspace-folder.test-support.js';

test('a file that cannot be read says why', async () => {
  await expect(loadWorkspaceFolder(join(root, 'none'))).rejects.toThrow('run `cadre init`');
  await expect(load({ 'cadre.yml': SETTINGS })).rejects.toThrow(
    'holds both cadre.yaml and cadre.yml',
  );
  await expect(load({ 'cadre.yaml': Buffer.from(`\uFEFF${SETTINGS}`, 'utf16le') })).rejects.toThrow(
    'save it as UTF-8',
  );
  await expect(load({ 'cadre.yaml': '#'.repeat(2 ** 20 + 1) })).rejects.toMatchObject({
    code: 'over_limit',
  });
});

test("a copied page's code fence is named", async () => {
  const fenced = load({ 'cadre.yaml': `\`\`\`yaml\n${SETTINGS}\`\`\`\n` });
  await expect(fenced).rejects.toThrow('cadre.yaml:1: remove the lines of ```');
});

test('sources can share settings through an anchor', async () => {
  const text = `${SETTINGS.replace('  api:', '  api: &base')}  web: { <<: *base, branch: next }\n`;
  const { config } = await load({ 'cadre.yaml': text });
  expect(config.sources[1]).toMatchObject({ repo: join(root, 'api'), branch: 'next' });
});

describe('files as people save them', () => {
  const clean = {
    ...FILES,
    'team/code-reviewer.md': card('role: code-reviewer\nreports_to: ceo', 'Be\nkind.\n'),
  };
  const loadAll = async (files: Record<string, string>) => loadWorkspaceFolder(await folder(files));

  test.each<[string, (text: string) => string]>([
    ['a byte order mark', (text) => `\uFEFF${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['blank lines', (text) => `\n \n${text.replaceAll('\nr', '\n\nr')}\n\n`],
    ['no-break spaces', (text) => text.replaceAll(' ', '\u00a0')],
    ['no last newline', (text) => text.trimEnd()],
    ['spaces at line ends', (text) => text.replace(/(---|:.*)$/gm, '$1  ')],
    [
      'capital values',
      (text) => text.replace(/forge|ceo|dana|acme|code-reviewer/g, (word) => word.toUpperCase()),
    ],
    ['capital keys', (text) => text.replace(/\b(?!api)\w+:/g, (key) => key.toUpperCase())],
  ])('%s', async (_, save) => {
    const saved = Object.fromEntries(
      Object.entries(clean).map(([name, text]) => [name, save(text)]),
    );
    expect(await loadAll(saved)).toEqual(await loadAll(clean));
  });

  test('other spellings of the names, and other files beside the cards', async () => {
    const saved = {
      'Cadre.yml': SETTINGS,
      'Team/CEO.MD': clean['team/ceo.md'],
      'Team/Code Reviewer.md': clean['team/code-reviewer.md'],
      'Team/README.md': '# Our team',
      'Team/._CEO.MD': '\0',
      'Team/ceo.md~': '',
    };
    expect(await loadAll(saved)).toEqual(await loadAll(clean));
  });
});
