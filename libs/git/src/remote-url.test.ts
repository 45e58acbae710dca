import { expect, test } from 'vitest';
import { requireVersion } from './git-process.js';
import { parseRemote } from './remote-url.js';

test.each([
  'https://git.example.com/team/shop',
  'https://git.example.com/team/shop.git/',
  'https://user:p%40ss@GIT.example.com:443/team/shop.git',
  'ssh://git@git.example.com:2222/team/shop.git',
  'git@git.example.com:team/shop.git',
  'git.example.com:/team/shop',
  'git://git.example.com/team/shop/.git',
])('%s is one name of the same repository', (url) => {
  expect(parseRemote(url).identity).toBe('git.example.com/team/shop');
});

test('letter case counts except on hosts that ignore it, and so does a web port', () => {
  expect(parseRemote('git@github.com:Team/Shop').identity).toBe('github.com/team/shop');
  expect(parseRemote('https://example.com:8443/Shop').identity).toBe('example.com:8443/Shop');
});

test('a login is taken out of the URL', () => {
  expect(parseRemote('https://user:p%40ss@example.com/shop')).toEqual({
    identity: 'example.com/shop',
    url: 'https://example.com/shop',
    login: { username: 'user', password: 'p@ss' },
  });
});

test.each([
  '../shop',
  '--upload-pack=x',
  'ext::sh -c x',
  'ftp://example.com/shop',
  'user:secret@example.com:shop',
  'https://example.com/shop?token=secret',
])('%s is refused without being repeated', (repo) => {
  expect(() => parseRemote(repo)).toThrow(
    /^repo must be an absolute path, or an https, ssh or git URL$/,
  );
});

test('an old git is refused', () => {
  expect(() => requireVersion('git version 2.34.1')).toThrow('install git 2.39 or later');
  expect(() => requireVersion('git version 2.39.3 (Apple Git-146)')).not.toThrow();
  expect(() => requireVersion('git version 3.0.0')).not.toThrow();
});
