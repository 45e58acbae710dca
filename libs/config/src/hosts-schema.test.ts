import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Delivery, HostType } from '@cadre/contracts';
import { TestRepository, writeFiles } from '@cadre/testing';
import { afterAll, expect, test, vi } from 'vitest';
import { initWorkspace, loadWorkspaceFolder } from './index.js';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-hosts-')));
afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

async function load(source: string, hosts = '{}') {
  writeFiles(root, {
    'cadre.yaml': `approvers: []\nruntimes: { forge: { type: forge } }\nsources: { api: { ${source} } }\nhosts: ${hosts}\n`,
    'team/ceo.md': '---\nrole: ceo\nruntime: forge\n---\n',
  });
  return (await loadWorkspaceFolder(root)).config;
}

const OWN = 'repo: https://git.example.com/a/b';
const ON_GITHUB = 'repo: git@github.com:a/b.git, delivery: pull-request';

test('an entry needs only a credential, in any letter case', async () => {
  const { hosts } = await load(
    `${OWN}, delivery: Pull-Request`,
    '{ Git.Example.com: { Token_Env: T, ca_file: ca.pem }, github.com: { app: { id: 7, private_key_env: K } } }',
  );
  expect(hosts).toMatchObject([
    {
      ...{ name: 'git.example.com', type: HostType.GITHUB, tokenEnv: 'T', pollIntervalMs: 30_000 },
      ...{ apiUrl: 'https://git.example.com/api/v3', caFile: join(root, 'ca.pem') },
    },
    { apiUrl: 'https://api.github.com', app: { id: '7', privateKeyEnv: 'K' } },
  ]);
});

test.each([
  [
    `${OWN}, delivery: pull-request`,
    '{}',
    '3: sources.api.delivery: pull-request needs a credential',
  ],
  ['repo: ../api, delivery: pull-request', '{}', 'needs a repo that is a URL'],
  [
    'repo: https://github.com/a/b/tree/main, delivery: pull-request',
    '{}',
    'must end in OWNER/NAME',
  ],
  [`${ON_GITHUB}, secrets: [GITHUB_TOKEN]`, '{}', "GITHUB_TOKEN is a host's credential"],
  ['repo: http://git.example.com/a/b', '{ git.example.com: { token_env: T } }', 'must use https'],
  [OWN, '{ "https://git.example.com": {} }', 'with no scheme or path'],
  [OWN, '{ a.example: {}, A.example: {} }', 'has an entry already'],
  [
    OWN,
    '{ a.example: { api_url: "http://a.example" } }',
    '4: hosts.a.example.api_url: must be an https',
  ],
  [OWN, '{ a.example: { api_url: "https://me:secret@a.example" } }', 'with no password'],
  [OWN, '{ a.example: { token_env: ghp_secret } }', 'token_env: holds a token'],
  [OWN, '{ a.example: { token_env: CADRE_ADMIN_TOKEN } }', "Cadre's own variable"],
  [
    OWN,
    '{ a.example: { token_env: T, app: { id: 1, private_key_env: K } } }',
    'either app or token_env',
  ],
  [OWN, '{ a.example: { poll_interval: 5ms } }', 'poll_interval: must be at least 1s'],
  [OWN, '{ a.example: { type: gitlab } }', 'hosts.a.example.type'],
])('%s with the hosts %s is refused', async (source, hosts, message) => {
  const refusal = await load(source, hosts).catch(String);
  expect(refusal).toContain(message);
  expect(refusal).not.toMatch(/[:_]secret/);
});

test('init picks pull requests for a repository on GitHub', async () => {
  const repo = 'https://github.com/acme/api';
  const { path } = TestRepository.create(join(root, 'api'));
  // Git reads the local repository in its place, and can reach nothing else.
  vi.stubEnv('GIT_ALLOW_PROTOCOL', 'file').stubEnv('GIT_CONFIG_COUNT', '1');
  vi.stubEnv('GIT_CONFIG_KEY_0', `url.${path}.insteadOf`).stubEnv('GIT_CONFIG_VALUE_0', repo);
  vi.stubEnv('GITHUB_TOKEN', 'a-token');
  const dir = join(root, 'new');
  await initWorkspace({ dir, repos: [repo, path], user: 'dana' });
  expect((await loadWorkspaceFolder(dir)).config).toMatchObject({
    sources: [{ delivery: Delivery.PULL_REQUEST }, { delivery: Delivery.PUSH }],
    hosts: [{ name: 'github.com', tokenEnv: 'GITHUB_TOKEN' }],
  });
});
