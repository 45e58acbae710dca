import * as fs from 'node:fs';
import { join } from 'node:path';
import { TestRepository, writeFiles } from '@cadre/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { change, create, dir, land, open, prepare } from './mirrors.test-support.js';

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
    expect(fs.existsSync(join(dir, 'ran'))).toBe(false);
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
      const named = `in the way (${name.replace('\n', '\\n')})`;
      expect(outcome).toEqual({ kind: 'refused', reason: expect.stringContaining(named) });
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
