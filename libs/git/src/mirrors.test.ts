import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { TestRepository, writeFiles } from '@cadre/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Mirrors } from './index.js';
import { create, dir, land, open, storeOf } from './mirrors.test-support.js';

describe('connecting', () => {
  test('every name of a local repository has one identity', async () => {
    const user = create();
    fs.symlinkSync(user.path, join(dir, 'link'));
    user.git('worktree', 'add', '-b', 'other', join(dir, 'linked'));
    const names = ['shop', 'shop/', 'shop/.git', 'link', 'linked'].map((name) => join(dir, name));
    const mirrors = new Mirrors(join(dir, 'mirrors'));
    const opened = await Promise.all(
      [...names, `file://${user.path}`].map((repo) => mirrors.open({ repo, branch: '' })),
    );
    expect(new Set(opened.map((each) => `${each.identity} ${each.branch}`))).toEqual(
      new Set([`${user.path} main`]),
    );
  });

  test("the default branch is the origin's, not the one being worked on", async () => {
    const origin = create(undefined, { branch: 'release/next' });
    const user = origin.clone(join(dir, 'clone'));
    user.git('branch', 'master');
    user.git('switch', '-c', 'feature');
    expect((await open(user.path)).branch).toBe('release/next');
    expect((await open(origin.path)).branch).toBe('release/next');
    expect((await open(user.path, 'other', 'feature')).branch).toBe('feature');
  });

  test('what cannot be a source is refused with the reason', async () => {
    const user = create({ 'src/a.txt': 'a' });
    const lfs = { 'art/.gitattributes': '*.psd filter=lfs diff=lfs -text\n' };
    TestRepository.create(join(dir, 'lfs'), lfs);
    user.git('init', join(dir, 'empty'));
    user.git('config', 'uploadpack.allowFilter', 'true');
    user.commit({ 'src/a.txt': 'b' });
    user.clone(join(dir, 'partial'), '--filter=blob:none');
    await expect(open(join(dir, 'partial'))).rejects.toThrow('is a partial clone');
    await expect(open(join(dir, 'none'))).rejects.toThrow('does not exist');
    await expect(open(join(user.path, 'src/a.txt'))).rejects.toThrow('is a file');
    await expect(open(join(user.path, 'src'))).rejects.toThrow(
      `inside the repository ${user.path}`,
    );
    await expect(open(user.path, 'x', 'nope')).rejects.toThrow('set branch to one of main');
    await expect(open(join(dir, 'empty'))).rejects.toThrow('make a first commit');
    await expect(open(join(dir, 'lfs'))).rejects.toThrow('Git LFS');
  });

  test('a failure is not remembered', async () => {
    const mirrors = new Mirrors(join(dir, 'mirrors'));
    const address = { repo: join(dir, 'shop'), branch: '' };
    await expect(mirrors.open(address)).rejects.toMatchObject({ code: 'not_found' });
    const user = create();
    expect(await (await mirrors.open(address)).tip()).toBe(user.head());
  });

  test('locks and half-made mirrors of a killed process do no harm', async () => {
    const user = create();
    await open(user.path);
    const store = storeOf('integrator');
    writeFiles(store, { 'refs/cadre/tip.lock': '', 'shallow.lock': '' });
    const tip = user.commit({ 'b.txt': 'new\n' });
    expect(await (await open(user.path)).tip()).toBe(tip);
    fs.renameSync(store, `${store}.draft`);
    expect(await (await open(user.path)).tip()).toBe(tip);
  });

  test('one path under two ssh accounts shares no objects', async () => {
    for (const account of ['shop', 'bank'])
      TestRepository.create(join(dir, account, 'app'), { 'owner.txt': account });
    writeFiles(dir, { ssh: `shift $(($# - 2)); cd "${dir}/\${1%@*}" && exec sh -c "$2"` });
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('GIT_SSH_COMMAND', `sh ${dir}/ssh`);
    const mirrors = new Mirrors(join(dir, 'mirrors'));
    const shop = await mirrors.open({ repo: 'shop@server.invalid:app', branch: '' });
    const bank = await mirrors.open({ repo: 'bank@server.invalid:app', branch: '' });
    const tip = await bank.tip();
    expect((await bank.readFiles(tip, ['owner.txt'])).get('owner.txt')).toBe('bank');
    expect(await shop.readFiles(tip, ['owner.txt'])).toEqual(new Map());
  });

  test('a remote with a password works, and the password is kept nowhere', async () => {
    const remote = create().clone(join(dir, 'remote.git'), '--bare');
    const server = createServer(async (request, response) => {
      if (request.headers.authorization !== `Basic ${btoa('user:s3cret/word')}`) {
        response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
        return;
      }
      const url = new URL(request.url!, 'http://server');
      const env = {
        ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: dir, GIT_HTTP_EXPORT_ALL: '1' },
        ...{ REMOTE_USER: 'user', REQUEST_METHOD: request.method, PATH_INFO: url.pathname },
        ...{ QUERY_STRING: url.search.slice(1), CONTENT_TYPE: request.headers['content-type'] },
      };
      const backend = spawn('git', ['http-backend'], { env });
      request.pipe(backend.stdin);
      const reply = await buffer(backend.stdout);
      const end = reply.indexOf('\r\n\r\n');
      const type = /Content-Type: (.*)/.exec(reply.toString('latin1', 0, end))![1]!;
      response.writeHead(200, { 'content-type': type }).end(reply.subarray(end + 4));
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const place = `127.0.0.1:${(server.address() as AddressInfo).port}/remote.git`;

    const outcome = await land(`http://user:s3cret%2Fword@${place}`, { 'c.txt': 'c\n' });
    expect(outcome).toEqual({ kind: 'published' });
    expect(remote.git('show', 'main:c.txt')).toBe('c');
    expect(fs.readFileSync(join(storeOf('integrator'), 'config'), 'utf8')).not.toContain('s3cret');
    const refusal = await open(`http://user:wrong-word@${place}`).catch((error) => error);
    expect(refusal.message).toContain(`cannot reach http://${place}`);
    expect(refusal.message).not.toMatch(/wrong-word|\n/);
  });
});

test('files are listed, read and searched at a commit', async () => {
  const user = create({
    'a b\n.txt': 'Größe\nGRÖSSE\ncart\n',
    'src/c.js': 'Cart.*',
    bin: 'cart\0',
  });
  user.write({ 'src/c.js': 'uncommitted' });
  const mirror = await open(user.path);
  const tip = await mirror.tip();
  expect(await mirror.listFiles(tip)).toContainEqual({ path: 'src/c.js', bytes: 6 });
  expect(await mirror.readFiles(tip, ['no\nfile', 'src', '../x', 'src/c.js'])).toEqual(
    new Map([['src/c.js', 'Cart.*']]),
  );
  expect(Object.fromEntries(await mirror.search(tip, ['CART', 'grö', '']))).toEqual({
    'a b\n.txt': 3,
    'src/c.js': 1,
  });
  expect((await mirror.search(tip, ['c.r', '--help'])).size).toBe(0);
  expect((await mirror.search(tip, ['ignore'])).size).toBe(0);
  expect(await mirror.contains(tip, 'f'.repeat(40))).toBe(false);
  await expect(mirror.treeOf('--output=x')).rejects.toThrow('is not the id');
});
