import * as fs from 'node:fs';
import { join } from 'node:path';
import { type TestFiles, TestRepository, writeFiles } from '@cadre/testing';
import { describe, expect, test } from 'vitest';
import { change, dir, land, LINES, open, prepare, storeOf } from './mirrors.test-support.js';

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
    expect(fs.existsSync(join(user.path, '.git'))).toBe(false);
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
    expect(await mirror.publish(...landing)).toEqual({
      kind: 'refused',
      reason: expect.stringContaining('in the way (a.txt, link)'),
    });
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
