import { SourceRole } from '@cadre/contracts';
import { Mirrors } from '@cadre/git';
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { initWorkspace, inspectSource, loadWorkspaceFolder } from './index.js';

const root = await realpath(await mkdtemp(join(tmpdir(), 'cadre-init-test-')));
afterAll(() => rm(root, { recursive: true }));

const git = (dir: string, ...args: string[]) =>
  execa('git', ['-C', dir, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args]);

async function repository(name: string, files: Record<string, string>) {
  const dir = join(root, name);
  await mkdir(dir, { recursive: true });
  for (const [file, text] of Object.entries(files)) await writeFile(join(dir, file), text);
  await git(dir, 'init', '--initial-branch=trunk');
  await git(dir, 'add', '.');
  await git(dir, 'commit', '--no-gpg-sign', '-m', 'Start');
  return dir;
}

const shop = await repository('Shop #1', {
  'package.json': '{"scripts":{"test":"node --test"},"dependencies":{"express":"5"}}',
  'package-lock.json': '{}',
});
const tool = await repository('other\u00a0tools/shop-1', { 'main.c': '' });

test('a new workspace loads, with the team that its sources need', async () => {
  const dir = join(root, 'Équipe Acme');
  const result = await initWorkspace({ dir, repos: [shop, tool, `${shop}/`], user: 'Dana' });
  const { name, config } = await loadWorkspaceFolder(dir);

  expect(result.sources).toMatchObject([
    { role: SourceRole.BACKEND, branch: 'trunk', evidence: ['package.json depends on express'] },
    { role: SourceRole.OTHER },
  ]);
  expect(name).toBe('equipe-acme');
  expect(config).toMatchObject({
    approvers: ['dana'],
    runtimes: [{ name: 'forge', kind: { case: 'forge' } }],
    sources: [
      {
        name: 'shop-1',
        repo: shop,
        setup: 'npm ci',
        check: 'npm test',
        network: ['registry.npmjs.org'],
      },
      { name: 'shop-1-2', repo: tool, setup: '', check: '' },
    ],
    members: ['backend', 'ceo', 'code-reviewer', 'generalist'].map((id) => ({
      id,
      runtime: 'forge',
    })),
  });
});

test.each(['claude', 'codex', 'gemini', 'opencode', 'anthropic', 'openai-compatible'])(
  'the team is put on %s, with the Forge first',
  async (runtime) => {
    const dir = join(root, runtime);
    await initWorkspace({ dir, repos: [shop], user: 'dana', runtime: runtime.toUpperCase() });
    const { members, localRuntime, runtimes } = (await loadWorkspaceFolder(dir)).config;
    expect(new Set(members.map((member) => member.runtime))).toEqual(new Set([runtime]));
    expect(localRuntime).toBe('forge');
    expect(runtimes[1]?.kind.value).toSatisfy(
      ({ profile, provider }) => (profile ?? provider) === runtime,
    );
  },
);

test('inside a repository, it is the source and git ignores the state', async () => {
  const dir = await repository('inside', { 'main.c': '' });
  await initWorkspace({ dir, repos: [], user: 'dana' });
  await writeFile(join(dir, '.cadre', 'token'), 'secret');

  expect((await loadWorkspaceFolder(dir)).config.sources[0]?.repo).toBe(dir);
  expect((await git(dir, 'status', '--porcelain')).stdout).toBe('?? cadre.yaml\n?? team/');
});

test('files that exist are kept', async () => {
  const dir = join(root, 'kept');
  const boss = '---\nrole: ceo\nruntime: forge\n---\n';
  await mkdir(join(dir, 'team'), { recursive: true });
  await writeFile(join(dir, 'team', 'backend.md'), boss);

  const { hired } = await initWorkspace({ dir, repos: [shop], user: 'dana' });
  await expect(initWorkspace({ dir, repos: [tool], user: 'lee' })).rejects.toThrow(
    'exists already',
  );

  expect(hired.map(({ id }) => id)).toEqual(['code-reviewer', 'backend-2']);
  expect(await readFile(join(dir, 'team', 'backend.md'), 'utf8')).toBe(boss);
  expect((await loadWorkspaceFolder(dir)).config.approvers).toEqual(['dana']);
});

test.each([
  [{ repos: [shop, join(root, 'missing')] }, /^.*missing.*$/],
  [{ repos: [] }, 'cadre init PATH_OR_URL'],
  [{ repos: [''] }, 'must be an absolute path or a git URL'],
  [{ runtime: 'cloud' }, 'unknown runtime "cloud"; did you mean "claude"?'],
])('refusal %# writes nothing', async (options, message) => {
  const dir = join(root, 'refused');
  await expect(initWorkspace({ dir, repos: [shop], user: 'dana', ...options })).rejects.toThrow(
    message,
  );
  expect(existsSync(dir)).toBe(false);
});

test("a clone's origin is a signal, and the config's role beats every signal", async () => {
  const repo = await repository('clone', { 'main.c': '' });
  await git(repo, 'remote', 'add', 'origin', join(root, 'orders-api.git'));
  const mirror = await new Mirrors(join(root, 'mirrors')).open({ repo, branch: '' });
  const inspect = (role: SourceRole) => inspectSource({ name: 'clone', repo, role }, mirror);

  expect(await inspect(SourceRole.UNSPECIFIED)).toMatchObject({
    role: SourceRole.BACKEND,
    evidence: ['its remote has "api"'],
  });
  expect(await inspect(SourceRole.DOCS)).toEqual({
    name: 'clone',
    identity: mirror.identity,
    branch: 'trunk',
    role: SourceRole.DOCS,
    evidence: ['the config says role: docs'],
  });
});
