import * as fs from 'node:fs';
import { join } from 'node:path';
import { TestRepository, writeFiles } from '@cadre/testing';
import { describe, expect, test } from 'vitest';
import {
  change,
  create,
  dir,
  land,
  LINES,
  open,
  pathsOf,
  prepare,
} from './mirrors.test-support.js';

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
    expect(fs.existsSync(join(dir, 'ran'))).toBe(false);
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
