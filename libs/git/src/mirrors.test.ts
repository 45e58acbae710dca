import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { type TestFiles, TestRepository, writeFiles } from '@cadre/testing';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { type Capture, type Mirror, Mirrors, removeFolder } from './index.js';

let dir: string;
beforeEach(() => {
  dir = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-test-')));
  return () => removeFolder(dir);
});

const open = (repo: string, service = 'integrator', branch = '') =>
  new Mirrors(join(dir, service)).open({ repo, branch });

/** Works in a new checkout of the tip, and captures the result. */
async function change(mirror: Mirror, work: TestFiles | ((agent: TestRepository) => unknown)) {
  const place = mkdtempSync(join(dir, 'job-'));
  const agent = new TestRepository(join(place, 'work'));
  const checkout = mirror.checkout(agent.path, join(place, 'index'));
  const base = await mirror.tip();
  await checkout.fill(base, await mirror.treeOf(base));
  if (typeof work === 'function') work(agent);
  else agent.write(work);
  return mirror.capture(base, await checkout.snapshot());
}

/** The commit that would land a change on the tip. */
async function prepare(mirror: Mirror, { bundle }: Capture) {
  const imported = await mirror.import(bundle);
  const parent = await mirror.tip();
  const { kind, tree } = await mirror.replay(imported!.commit, parent);
  expect(kind).toBe('clean');
  return [
    parent,
    await mirror.commit({ tree, parent, author: 'Backend', message: 'Land' }),
  ] as const;
}

async function land(repo: string, work: Parameters<typeof change>[1]) {
  const captured = await change(await open(repo, 'executor'), work);
  const integrator = await open(repo);
  return integrator.publish(...(await prepare(integrator, captured)));
}

const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
const create = (files: TestFiles = { 'a.txt': LINES, 'b.txt': 'b\n' }, options = {}) =>
  TestRepository.create(join(dir, 'shop'), files, options);
const pathsOf = ({ files }: Capture) => files.map(({ path }) => path);
const storeOf = (service: string) => join(dir, service, fs.readdirSync(join(dir, service))[0]!);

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

describe('capturing', () => {
  test.each(['sha1', 'sha256'])(
    'any file travels exactly in a %s repository',
    async (objectFormat) => {
      const attributes = '* text=auto eol=lf ident\n';
      const user = create(
        { 'a.txt': LINES, 'run.sh': 'x', '.gitattributes': attributes },
        { objectFormat },
      );
      const odd = ['-rf', ':(top)*', 'tab\tline\n"é".txt'];
      const captured = await change(await open(user.path, 'executor'), (agent) => {
        agent.git('mv', 'a.txt', 'moved.txt');
        agent.write({ 'crlf.txt': '$Id: x $\r\n', 'image.bin': Buffer.of(0, 255) });
        agent.write(Object.fromEntries(odd.map((name) => [name, name])));
        fs.writeFileSync(Buffer.from(`${agent.path}/latin-\xe9`, 'latin1'), 'old encoding');
        fs.chmodSync(join(agent.path, 'run.sh'), 0o755);
        fs.symlinkSync('/nowhere', join(agent.path, 'link'));
      });
      expect(captured.files).toEqual(
        expect.arrayContaining([
          { path: 'moved.txt', previousPath: 'a.txt', added: 0, removed: 0, binary: false },
          { path: 'image.bin', previousPath: '', added: 0, removed: 0, binary: true },
          { path: odd[2], previousPath: '', added: 2, removed: 0, binary: false },
        ]),
      );
      expect(captured.files).toHaveLength(9);
      expect(Buffer.from(captured.diff).toString()).toMatch(/^diff --git/);

      const integrator = await open(user.path);
      await integrator.import(captured.bundle);
      await integrator.publish(...(await prepare(integrator, captured)));
      expect(user.head('main^{tree}')).toBe(captured.tree);
      expect(user.git('cat-file', 'blob', 'main:crlf.txt')).toBe('$Id: x $\r');
      expect(user.git('ls-tree', 'main', 'run.sh')).toMatch(/^100755/);
      expect(fs.readlinkSync(join(user.path, 'link'))).toBe('/nowhere');
      expect(odd.map((name) => user.read(name))).toEqual(odd);
      user.git('fsck', '--strict');
    },
  );

  test("an agent's branches, settings, hooks and nested repositories change nothing else", async () => {
    const user = create({ 'a.txt': 'a', '.gitignore': '*.log\n' });
    const trap = `touch ${join(dir, 'ran')}`;
    const captured = await change(await open(user.path), (agent) => {
      expect(agent.git('status', '--porcelain')).toBe('');
      agent.git('switch', '-c', 'mine');
      agent.write({ 'wanted.log': 'x', 'noise.log': 'x' });
      agent.git('add', '--force', 'wanted.log');
      agent.commit({ 'committed.txt': 'x' });
      agent.write({ '.gitattributes': '* filter=mine diff=mine\n', 'a.txt': undefined });
      const nested = TestRepository.create(join(agent.path, 'a.txt'), { 'inner.txt': 'x' });
      TestRepository.create(join(nested.path, 'deeper'), { 'deep.txt': 'x', 'deep.log': 'x' });
      for (const repository of [agent, nested]) {
        repository.hook('post-index-change', trap);
        for (const key of ['core.fsmonitor', 'filter.mine.clean', 'diff.mine.textconv']) {
          repository.git('config', key, trap);
        }
      }
    });
    expect(pathsOf(captured).sort()).toEqual([
      ...['.gitattributes', 'a.txt', 'a.txt/deeper/deep.txt', 'a.txt/inner.txt'],
      ...['committed.txt', 'wanted.log'],
    ]);
    expect(existsSync(join(dir, 'ran'))).toBe(false);
    expect(user.git('branch')).toBe('* main');
  });

  test('a folder replaced by a link is not followed', async () => {
    writeFiles(join(dir, 'outside'), { 'a.txt': 'private' });
    const captured = await change(await open(create({ 'src/a.txt': 'a' }).path), (agent) => {
      agent.write({ src: undefined, '.git': undefined });
      fs.symlinkSync(join(dir, 'outside'), join(agent.path, 'src'));
    });
    expect(pathsOf(captured)).toEqual(['src', 'src/a.txt']);
    expect(Buffer.from(captured.diff).toString()).not.toContain('private');
  });

  test('the fingerprint follows contents, not the base', async () => {
    const user = create();
    const mirror = await open(user.path);
    const first = await change(mirror, { 'b.txt': 'x\n' });
    user.commit({ 'c.txt': 'c' });
    expect((await change(mirror, { 'b.txt': 'x\n' })).fingerprint).toBe(first.fingerprint);
    expect((await change(mirror, { 'b.txt': 'x \n' })).fingerprint).not.toBe(first.fingerprint);
    expect(await change(mirror, {})).toMatchObject({ files: [], bundle: { length: 0 } });
  });

  test('a change over the limit is refused before it is stored', async () => {
    const huge = change(await open(create().path), (agent) => {
      agent.write({ huge: '' });
      fs.truncateSync(join(agent.path, 'huge'), 101 * 1024 * 1024);
    });
    await expect(huge).rejects.toThrow('at most 100 MiB');
  });

  test('a submodule keeps its place, and work inside it is refused', async () => {
    const user = create({ '.gitmodules': '[submodule "lib"]\npath = lib\nurl = ../lib\n' });
    fs.mkdirSync(join(user.path, 'lib'));
    user.git('update-index', '--add', '--cacheinfo', `160000,${'a'.repeat(40)},lib`);
    user.git('commit', '-m', 'Add a submodule');
    expect(await land(user.path, { 'c.txt': 'c' })).toEqual({ kind: 'published' });
    expect(user.git('diff', '--name-only', 'main~', 'main')).toBe('c.txt');
    await expect(land(user.path, { 'lib/x': 'x' })).rejects.toThrow('lib is a submodule');
  });

  test('a damaged bundle is refused, and one whose base is gone gives nothing', async () => {
    const user = create();
    user.commit({ 'b.txt': 'soon gone' });
    const { bundle } = await change(await open(user.path, 'executor'), { 'c.txt': 'c' });
    await expect((await open(user.path)).import(bundle.subarray(0, -9))).rejects.toThrow(
      'cannot be read',
    );
    user.git('reset', '--hard', 'HEAD~');
    expect(await (await open(user.path)).import(bundle)).toBeUndefined();
  });
});

describe('replaying', () => {
  test('a conflict names its files and keeps the rest of the change', async () => {
    const user = create();
    const mirror = await open(user.path);
    const { bundle } = await change(mirror, { 'b.txt': 'mine\n', 'c.txt': 'c', docs: 'a file' });
    const tip = user.commit({ 'b.txt': 'theirs\n', 'docs/x': 'a folder' });
    const result = await mirror.replay((await mirror.import(bundle))!.commit, await mirror.tip());
    expect(result).toMatchObject({ kind: 'conflict', files: ['b.txt', 'docs'] });
    expect(await mirror.changedPaths(await mirror.treeOf(tip), result.tree)).toEqual(['c.txt']);
  });

  test('a change and its revert both follow later edits and renames', async () => {
    const user = create();
    const mirror = await open(user.path);
    const captured = await change(mirror, { 'a.txt': LINES.replace('one', '1') });
    user.commit({ 'a.txt': undefined, 'z.txt': LINES.replace('seven', '7') });
    const [oldTip, landed] = await prepare(mirror, captured);
    await mirror.publish(oldTip, landed);
    expect(user.read('z.txt')).toBe(LINES.replace('one', '1').replace('seven', '7'));
    expect(await mirror.revert(landed, landed)).toEqual({
      kind: 'clean',
      tree: await mirror.treeOf(oldTip),
    });
    user.commit({ 'z.txt': 'rewritten' });
    expect(await mirror.revert(landed, await mirror.tip())).toMatchObject({ files: ['z.txt'] });
  });
});

describe('publishing', () => {
  test('uncommitted work survives, and no hook or filter of the clone runs', async () => {
    const user = create();
    user.write({ 'staged.txt': 's', 'b.txt': 'edited', 'new.txt': 'n' });
    user.git('add', 'staged.txt');
    const before = user.git('status', '--porcelain');
    const trap = `touch ${join(dir, 'ran')}`;
    for (const name of ['post-merge', 'reference-transaction']) user.hook(name, trap);
    user.git('config', 'filter.mine.smudge', trap);
    user.git('config', 'filter.mine.required', 'true');
    user.git('config', 'branch.main.mergeOptions', '--squash');
    user.git('config', 'merge.autoStash', 'true');
    const files = { 'c.txt': 'c', '.gitattributes': 'c.txt filter=mine\n' };
    expect(await land(user.path, files)).toEqual({ kind: 'published' });
    expect(existsSync(join(dir, 'ran'))).toBe(false);
    user.git('config', '--remove-section', 'filter.mine');
    expect(user.git('status', '--porcelain')).toBe(before);
    expect(user.git('log', '-1', '--format=%an %cn %s')).toBe('Backend Cadre Land');
  });

  test('edited, untracked and ignored files in the way are named and kept', async () => {
    const user = create();
    user.write({ '.git/info/exclude': 'local.env\n' });
    for (const name of ['b.txt', 'new\nline.txt', 'local.env']) {
      const tip = user.head();
      user.write({ [name]: 'mine' });
      const outcome = await land(user.path, { [name]: 'theirs' });
      expect(outcome).toMatchObject({ kind: 'refused', files: [name] });
      expect([user.read(name), user.head()]).toEqual(['mine', tip]);
    }
  });

  test('work that git status does not show is kept too', async () => {
    const user = create({ 'a.txt': 'a', 'b.txt': 'b', 'docs/x': 'x', '.gitignore': '*.log\n' });
    const mine = { 'a.txt': 'mine', 'b.txt': 'mine', 'docs/my.log': 'mine', 'out/my.log': 'mine' };
    user.git('update-index', '--assume-unchanged', 'a.txt');
    user.git('update-index', '--skip-worktree', 'b.txt');
    user.write(mine);
    for (const name of ['a.txt', 'b.txt', 'docs', 'out']) {
      const outcome = await land(user.path, (agent) => {
        fs.rmSync(join(agent.path, name), { recursive: true, force: true });
        agent.write({ [name]: 'theirs' });
      });
      expect(outcome).toMatchObject({ kind: 'refused', reason: expect.stringContaining(name) });
    }
    for (const name of Object.keys(mine)) expect(user.read(name)).toBe('mine');
  });

  test("the user's own git settings alter no change, and ssh uses them", async () => {
    const user = create({ 'a.txt': 'a\n' });
    const remote = user.clone(join(dir, 'remote.git'), '--bare');
    user.hook('pre-push', 'exit 1');
    writeFiles(dir, {
      ignore: '*.txt',
      ssh: 'shift $(($# - 1)); exec sh -c "$1"',
      gitconfig: `[core]\nautocrlf = true\nexcludesFile = ${dir}/ignore\nhooksPath = ${user.path}/.git/hooks
        sshCommand = sh ${dir}/ssh\n[commit]\ngpgSign = true\n[push]\ngpgSign = true\n[fetch]\nprune = true`,
    });
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('GIT_CONFIG_GLOBAL', join(dir, 'gitconfig'));
    vi.stubEnv('GIT_DIR', join(dir, 'elsewhere'));
    for (const repo of [user.path, `git@server.invalid:${remote.path}`]) {
      expect(await land(repo, { 'c.txt': 'c\r\n' })).toEqual({ kind: 'published' });
    }
    expect(remote.git('show', 'main:c.txt')).toBe('c\r');
    expect(user.head('main^{tree}')).toBe(remote.head('main^{tree}'));
  });

  test('a change of many files lands whole', async () => {
    const user = create();
    await land(
      user.path,
      Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`f${n}`, `${n}`])),
    );
    expect([user.read('f149'), user.git('status', '--porcelain')]).toEqual(['149', '']);
    user.git('fsck', '--strict');
  });

  test('a clone whose git folder lies elsewhere gets the files', async () => {
    const user = create().clone(join(dir, 'clone'), `--separate-git-dir=${join(dir, 'apart')}`);
    expect(await land(user.path, { 'c.txt': 'c' })).toEqual({ kind: 'published' });
    expect([user.read('c.txt'), user.git('status', '--porcelain')]).toEqual(['c', '']);
  });

  test('the branch lands where it is checked out, or with no working tree', async () => {
    const user = create();
    user.git('switch', '-c', 'feature');
    await land(user.path, { 'c.txt': 'c' });
    expect(user.git('show', 'main:c.txt')).toBe('c');
    user.git('worktree', 'add', join(dir, 'linked'), 'main');
    await land(user.path, { 'd.txt': 'd' });
    expect(new TestRepository(join(dir, 'linked')).read('d.txt')).toBe('d');
    expect(fs.readdirSync(user.path)).toEqual(['.git', 'a.txt', 'b.txt']);
  });

  test.each(['merge', 'rebase'])('a %s in progress is left alone', async (operation) => {
    const user = create();
    user.git('switch', '-c', 'feature');
    user.commit({ 'b.txt': 'feature' });
    user.git('switch', 'main');
    const tip = user.commit({ 'b.txt': 'main' });
    expect(() => user.git(operation, 'feature')).toThrow();
    expect(await land(user.path, { 'c.txt': 'c' })).toMatchObject({ kind: 'refused' });
    expect(user.head('main')).toBe(tip);
    user.git(operation, '--abort');
    expect(await land(user.path, { 'c.txt': 'c' })).toEqual({ kind: 'published' });
  });

  test.each([[[]], [['--bare']], [['--depth=1']], [['--bare', '--depth=1']]])(
    'of two rivals one wins, and may say so again, in a clone %j',
    async (flags) => {
      const origin = create();
      origin.commit({ 'b.txt': 'second' });
      const source = origin.clone(join(dir, 'clone'), ...flags);
      const [first, second] = [await open(source.path, 'first'), await open(source.path, 'second')];
      const winner = await prepare(
        first,
        await change(first, (agent) => agent.commit({ x: agent.git('log') })),
      );
      const loser = await prepare(second, await change(second, { y: 'y' }));
      expect(await first.publish(...winner)).toEqual({ kind: 'published' });
      expect(await second.publish(...loser)).toEqual({ kind: 'moved' });
      expect(await first.publish(...winner)).toEqual({ kind: 'published' });
      expect(source.head('main')).toBe(winner[1]);
      expect(await second.contains(await second.tip(), winner[1])).toBe(true);
      expect(await second.contains(await second.tip(), loser[1])).toBe(false);
      await expect(second.publish(winner[1], loser[1])).rejects.toThrow('would overwrite');
    },
  );

  test("a remote's hook can refuse", async () => {
    const remote = create().clone(join(dir, 'remote.git'), '--bare');
    const tip = remote.head();
    remote.hook('pre-receive', 'echo "main is frozen"; exit 1');
    expect(await land(remote.path, { 'c.txt': 'c' })).toMatchObject({
      kind: 'refused',
      reason: expect.stringContaining('main is frozen'),
    });
    expect(remote.head()).toBe(tip);
  });
});

describe('a plain folder', () => {
  function folder(files: TestFiles = { 'a.txt': LINES, 'old/b.txt': 'b' }) {
    const user = new TestRepository(join(dir, 'notes'));
    user.write(files);
    return user;
  }

  test('has one tip in every mirror, without dependencies and ignored files', async () => {
    const noise = { 'node_modules/x/i.js': '', '.cadre/token': '', '.env': '', 'x.log': '' };
    const user = folder({ ...noise, '.gitignore': '*.log', 'a.txt': 'a', 'b.tmp': 'b' });
    const early = await open(user.path, 'early');
    user.write({ '.gitignore': '*.log\n*.tmp' });
    const tip = await (await open(user.path)).tip();
    expect(await early.tip()).toBe(tip);
    expect((await early.listFiles(tip)).map(({ path }) => path)).toEqual(['.gitignore', 'a.txt']);
    expect(existsSync(join(user.path, '.git'))).toBe(false);
  });

  test('may be empty', async () => {
    const user = folder({});
    expect(await land(user.path, { 'src/a.txt': 'a' })).toEqual({ kind: 'published' });
    expect(user.read('src/a.txt')).toBe('a');
  });

  test('takes a change made before it was edited, remembers it, and takes it back', async () => {
    const user = folder();
    fs.chmodSync(join(user.path, 'a.txt'), 0o600);
    const captured = await change(await open(user.path, 'executor'), (agent) => {
      agent.write({ 'a.txt': LINES.replace('one', '1'), old: undefined });
      agent.write({ old: 'now a file' });
    });
    user.write({ 'a.txt': LINES.replace('seven', '7') });
    const mirror = await open(user.path);
    const [oldTip, landed] = await prepare(mirror, captured);
    expect(await mirror.contains(oldTip, landed)).toBe(false);
    user.write({ 'late.txt': 'late' });
    expect(await mirror.publish(oldTip, landed)).toEqual({ kind: 'published' });
    expect(user.read('a.txt')).toBe(LINES.replace('one', '1').replace('seven', '7'));
    expect(fs.statSync(join(user.path, 'a.txt')).mode & 0o777).toBe(0o600);

    const restarted = await open(user.path);
    const tip = await restarted.tip();
    expect(await restarted.contains(tip, landed)).toBe(true);
    expect(await restarted.contains(tip, 'f'.repeat(40))).toBe(false);
    const undo = await restarted.capture(tip, (await restarted.revert(landed, tip)).tree);
    await restarted.publish(...(await prepare(restarted, undo)));
    expect(['a.txt', 'old/b.txt', 'late.txt'].map((name) => user.read(name))).toEqual([
      LINES.replace('seven', '7'),
      'b',
      'late',
    ]);
  });

  test('changes nothing when a file is in the way', async () => {
    const user = folder();
    const mirror = await open(user.path);
    const files = { 'a.txt': 'x', 'c.txt': 'x', 'link/d.txt': 'x' };
    const landing = await prepare(mirror, await change(mirror, files));
    user.write({ 'a.txt': 'mine' });
    fs.symlinkSync(dir, join(user.path, 'link'));
    expect(await mirror.publish(...landing)).toMatchObject({ files: ['a.txt', 'link'] });
    expect(fs.readdirSync(user.path)).toEqual(['a.txt', 'link', 'old']);
    expect(user.read('a.txt')).toBe('mine');
  });

  test.each([
    { meanwhile: {}, landed: true, contents: ['new', 'new'] },
    { meanwhile: { 'b.txt': 'mine' }, landed: false, contents: ['old', 'mine'] },
  ])(
    'a landing cut short ends whole or not at all: %j',
    async ({ meanwhile, landed, contents }) => {
      const user = folder({ 'a.txt': 'old', 'b.txt': 'old' });
      const mirror = await open(user.path);
      const landing = await prepare(
        mirror,
        await change(mirror, { 'a.txt': 'new', 'b.txt': 'new' }),
      );
      writeFiles(storeOf('integrator'), { landing: landing.join(' ') });
      user.write({ 'a.txt': 'new', ...meanwhile });
      const restarted = await open(user.path);
      expect(await restarted.contains(await restarted.tip(), landing[1])).toBe(landed);
      expect([user.read('a.txt'), user.read('b.txt')]).toEqual(contents);
    },
  );
});
