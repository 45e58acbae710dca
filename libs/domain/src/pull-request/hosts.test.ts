import { Delivery } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { addressOf, hostOf, hostSecrets, knownHostOf } from './hosts.js';

const entry = (name: string) => ({ ...knownHostOf('git@github.com:a/b')!, name, tokenEnv: 'OWN' });
const HOSTS = [entry('git.example.com'), entry('ports.example.com:8443')];

test.each([
  'https://github.com/acme/api',
  'HTTPS://GitHub.com:443/acme/api.git/',
  'git@github.com:acme/api.git',
  'ssh://git@github.com:22/acme/api.git',
])('%s is acme/api on github.com', (repo) => {
  expect(addressOf(repo)).toMatchObject({ server: 'github.com', path: 'acme/api' });
  expect(knownHostOf(repo)?.apiUrl).toBe('https://api.github.com');
});

test.each([
  ['https://git.example.com/a/b', 'git.example.com'],
  ['https://ports.example.com:8443/a/b', 'ports.example.com:8443'],
  ['git@ports.example.com:a/b', 'ports.example.com:8443'],
  ['https://acme.ghe.com/a/b', 'acme.ghe.com'],
  ['https://git.example.com:8443/a/b', undefined],
  ['https://git.example.com.example.org/a/b', undefined],
  ['https://github.com@example.org/a/b', undefined],
  ['https://example.org\\@github.com/a/b', undefined],
  ['https://example.org#@github.com/a/b', undefined],
  ['/home/github.com:a/b', undefined],
  ['file:///github.com/a/b', undefined],
])('%s gets the credentials of %s', (repo, name) => {
  expect(hostOf({ repo, delivery: Delivery.PULL_REQUEST }, HOSTS)?.name).toBe(name);
});

test('GITHUB_TOKEN serves only pull requests on github.com with no entry, and is then a secret', () => {
  const secrets = (delivery: Delivery, hosts: typeof HOSTS) => [
    ...new Set(hostSecrets({ sources: [{ repo: 'https://github.com/a/b', delivery }], hosts })),
  ];
  expect(secrets(Delivery.PULL_REQUEST, [])).toEqual(['GITHUB_TOKEN']);
  expect(secrets(Delivery.PUSH, [])).toEqual([]);
  expect(secrets(Delivery.PULL_REQUEST, [entry('github.com')])).toEqual(['OWN']);
});
