import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hireMember, loadTeam, loadWorkspaceFolder } from './index.js';
import { FILES, folder, SETTINGS } from './workspace-folder.test-support.js';

test('a second hire gets its own id and name, on the runtime that most use', async () => {
  const settings = SETTINGS.replace(
    'runtimes:',
    'runtimes:\n  script: { type: command, command: [x] }',
  );
  const dir = await folder({ ...FILES, 'cadre.yaml': settings });
  expect(await hireMember(dir, 'Mobile')).toEqual({
    id: 'mobile',
    file: join(dir, 'team/mobile.md'),
  });
  await hireMember(dir, 'mobile', 'Script');
  await hireMember(dir, 'qa');
  expect((await loadWorkspaceFolder(dir)).config.members.slice(1)).toMatchObject([
    { id: 'mobile', name: 'Mobile', role: 'mobile', runtime: 'forge' },
    { id: 'mobile-2', name: 'Mobile 2', role: 'mobile', runtime: 'script' },
    { id: 'tester', role: 'qa' },
  ]);
});

test.each([
  ['backnd', undefined, 'did you mean "backend"?'],
  ['wizard', undefined, 'unknown role "wizard"; use one of '],
  ['ceo', undefined, 'ceo is the orchestrator already'],
  ['docs', 'cloud', 'unknown runtime "cloud"'],
])('%s on %s is refused and writes nothing', async (role, runtime, message) => {
  const dir = await folder(FILES);
  await expect(hireMember(dir, role, runtime)).rejects.toThrow(message);
  expect(await loadTeam(dir)).toHaveLength(1);
});
