import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TestRepository, writeFiles } from '@cadre/testing';
import { describe, expect, test } from 'vitest';
import { runsOf } from '../support/client.js';
import { script, shell, writes, writesAfter } from '../support/scripts.js';
import { sharedServer, UNREVIEWED } from '../support/shared-server.js';

const { open, prepare } = sharedServer();

describe.concurrent('repositories as people have them', () => {
  test('twenty checkouts of one repository are made at once, and all land', async () => {
    const { api, repo, workspace } = await open({
      ...UNREVIEWED,
      settings: { autonomy: 'high', runs: { max_parallel: 20 } },
    });
    const ids = await Promise.all(
      Array.from({ length: 20 }, (_, n) =>
        api.create(`Part ${n}`, writesAfter('go', { [`${n}.txt`]: '' }), {
          writePaths: [`${n}.txt`],
        }),
      ),
    );
    for (const id of ids) await api.until(id, 'in_progress');
    workspace.signal('go');

    for (const id of ids) expect(runsOf(await api.until(id, 'done'))).toEqual(['execute dev done']);
    expect(repo.git('rev-list', '--count', 'main')).toBe('21');
  });

  test("the user's uncommitted work is never read, and survives a run, a landing and an undo", async () => {
    const { api, repo } = await open({ files: { staged: '1\n', edited: '1\n', deleted: '1\n' } });
    repo.write({ staged: '2\n', edited: '2\n', untracked: '2\n', deleted: undefined });
    repo.git('add', 'staged');
    const work = () => [repo.git('status', '-s'), repo.git('diff'), repo.git('diff', '--cached')];
    const before = work();

    const id = await api.create('Look', shell('seen=$(grep . *); echo "$seen" > seen'));
    await api.until(id, 'done');
    expect(repo.read('seen')).toBe('deleted:1\nedited:1\nstaged:1\n');
    expect(work()).toEqual(before);

    await api.until((await api.issues.undoIssue({ id })).issue!.id, 'done');
    expect([work(), repo.read('untracked')]).toEqual([before, '2\n']);
    expect(existsSync(join(repo.path, 'seen'))).toBe(false);
  });

  test("an agent's commits, branch, git config and hooks affect nothing but its change", async () => {
    const { api, repo, workspace } = await open();
    const ran = join(workspace.root, 'ran');
    const config = repo.read('.git/config');
    const meddle = [
      'git switch -qc other; echo a > a; git add a; git commit -qm Mine; echo b > b',
      `printf '#!/bin/sh\\ntouch ${ran}\\n' > .git/hooks/post-commit; chmod +x .git/hooks/*`,
      'cp .git/hooks/post-commit .git/hooks/reference-transaction',
      'git config core.fsmonitor .git/hooks/post-commit; git config user.name Other',
    ];
    await api.until(await api.create('Meddle', shell(meddle.join('\n'))), 'done');

    expect(repo.git('show', '--format=%an %s', '--name-only')).toBe('dev Meddle\n\na\nb');
    expect([repo.git('branch'), repo.read('.git/config')]).toEqual(['* main', config]);
    expect(existsSync(ran)).toBe(false);

    const next = await api.create('Next', shell('(git branch; ls .git/hooks) > seen'));
    await api.until(next, 'done');
    expect(repo.read('seen')).toBe('* main\n');
  });

  test('renames, binary files, modes, links, odd names and line endings land and are undone exactly', async () => {
    const { api, repo } = await open({
      files: { 'old.txt': 'moved\n'.repeat(9), 'run.sh': '', 'dos.txt': '\ufeffa\r\nb\r\n' },
    });
    const tree = repo.head('HEAD^{tree}');
    const names = ['-rf', 'two words', 'line\nbreak', '"quoted"', ':(glob)*', 'naïve/日本語.md'];
    const body = script({
      data: names,
      execute: ({ data, read, sh, write }) => {
        sh("mv old.txt new.txt; chmod +x run.sh; ln -s new.txt link; printf '\\0\\377' > bin");
        write('dos.txt', read('dos.txt').replace('b', 'c'));
        for (const name of data) write(name, name);
      },
    });
    const { id, change } = await api.until(await api.create('Everything', body), 'done');

    expect(change?.files).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ path: 'new.txt', previousPath: 'old.txt' }),
        expect.objectContaining({ path: 'bin', binary: true }),
        expect.objectContaining({ path: 'dos.txt', added: 1, removed: 1 }),
      ]),
    );
    expect(names.map((name) => repo.read(name))).toEqual(names);
    expect(repo.read('dos.txt')).toBe('\ufeffa\r\nc\r\n');
    expect([...readFileSync(join(repo.path, 'bin'))]).toEqual([0, 255]);
    expect(readlinkSync(join(repo.path, 'link'))).toBe('new.txt');
    expect(statSync(join(repo.path, 'run.sh')).mode & 0o100).toBe(0o100);

    await api.until((await api.issues.undoIssue({ id })).issue!.id, 'done');
    expect([repo.head('HEAD^{tree}'), repo.git('status', '-s')]).toEqual([tree, '']);
  });

  test('a plain folder takes changes file by file, refuses one that is in the way, and gets no history', async () => {
    const { api, workspace, apply, followNext } = prepare();
    const folder = new TestRepository(join(workspace.root, 'notes'));
    folder.write({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'node_modules/big.js': '' });
    await apply({ source: { repo: folder.path }, settings: { approvers: ['owner'] } });

    const id = await api.create('Edit', shell('ls > a.txt'));
    await api.atGate(id);
    folder.write({ 'a.txt': 'mine\n', 'b.txt': 'mine too\n' });
    await api.approve(id);
    const refused = await api.until(id, 'blocked landing_refused');
    expect([refused.waiting?.detail, folder.read('a.txt')]).toEqual([
      expect.stringContaining('a.txt'),
      'mine\n',
    ]);

    folder.write({ 'a.txt': 'a\n' });
    await followNext(refused);
    expect((await api.until(id, 'done')).runs).toHaveLength(2);
    expect([folder.read('a.txt'), folder.read('b.txt')]).toEqual(['a.txt\nb.txt\n', 'mine too\n']);

    await api.until((await api.issues.undoIssue({ id })).issue!.id, 'done');
    expect([folder.read('a.txt'), folder.read('b.txt')]).toEqual(['a\n', 'mine too\n']);
    expect(readdirSync(folder.path)).toEqual(['a.txt', 'b.txt', 'node_modules']);
  });

  test('in a plain folder, a conflict with what another issue landed goes back to the executor', async () => {
    const { api, workspace, apply } = prepare(UNREVIEWED);
    const folder = new TestRepository(join(workspace.root, 'notes'));
    folder.write({ 'a.txt': '' });
    await apply({ source: { repo: folder.path }, settings: { approvers: ['owner'] } });
    const first = await api.atGate(await api.create('First', shell('echo 1 >> a.txt')));
    const second = await api.atGate(await api.create('Second', shell('echo 2 >> a.txt')));

    await api.approve(first.id);
    await api.until(first.id, 'done');
    await api.approve(second.id);
    expect([(await api.atGate(second.id)).rounds, folder.read('a.txt')]).toEqual([1, '1\n']);
  });

  test('an empty repository, and one with LFS files, are refused on connection with the reason', async () => {
    const { repo, workspace, configure } = prepare({
      files: { '.gitattributes': '*.psd filter=lfs diff=lfs merge=lfs -text\n' },
    });
    const empty = new TestRepository(join(workspace.root, 'empty'));
    writeFiles(empty.path, {});
    empty.git('init');

    for (const [{ path }, reason] of [
      [empty, 'has no commits'],
      [repo, 'Git LFS'],
    ] as const) {
      configure({ source: { repo: path } });
      expect(await workspace.run(['apply'])).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining(reason),
      });
    }
  });

  test('a repository with a submodule works, and keeps it', async () => {
    const { api, repo, workspace, apply } = prepare(UNREVIEWED);
    const library = workspace.repository('library');
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'library');
    repo.commit({});
    await apply();

    await api.until(await api.create('Add', writes({ 'a.txt': '' })), 'done');
    expect(repo.git('show', '--format=', '--name-status')).toBe('A\ta.txt');
    expect([repo.head('HEAD:library'), repo.git('status', '-s')]).toEqual([library.head(), '']);
  });
});
