import { join } from 'node:path';
import { symlinkSync } from 'node:fs';
import { MessageKind, Priority } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { eventually, runsOf, standingOf } from '../support/client.js';
import { isRunning } from '../support/processes.js';
import { plans, script, shell, writes, writesAfter } from '../support/scripts.js';
import { sharedServer, UNREVIEWED } from '../support/shared-server.js';

const { open, prepare } = sharedServer();

describe.concurrent('leases', () => {
  test('disjoint write paths run side by side, and a wide lease is not starved by a later narrow one', async () => {
    const { api, repo, workspace } = await open(UNREVIEWED);
    const file = (name: string, ...writePaths: string[]) =>
      api.create(name, writesAfter('go', { [`${name}/file`]: '' }), { writePaths });
    const [a, b] = [await file('a', 'a'), await file('b', 'b/**')];
    await Promise.all([api.until(a, 'in_progress'), api.until(b, 'in_progress')]);
    const waitsOn = (id: string, ...on: string[]) =>
      eventually(async () => expect((await api.until(id, 'todo lease')).waiting?.on).toEqual(on));
    const wide = await file('wide');
    await waitsOn(wide, a, b);
    const narrow = await file('narrow', 'narrow');
    await waitsOn(narrow, wide);

    workspace.signal('go');
    await api.until(narrow, 'done');
    expect(repo.git('log', '-2', '--format=%s')).toBe('narrow\nwide');
  });

  test('`concurrency: exclusive` runs one at a time, by priority and then age', async () => {
    const { api, repo, workspace } = await open({
      ...UNREVIEWED,
      source: { concurrency: 'exclusive' },
    });
    const ids: string[] = [];
    for (const [name, priority] of Object.entries({
      first: Priority.NORMAL,
      low: Priority.LOW,
      older: Priority.NORMAL,
      newer: Priority.NORMAL,
      high: Priority.HIGH,
    })) {
      const body = writesAfter('go', { [name]: '' });
      const id = await api.create(name, body, { writePaths: [name], priority });
      if (ids.push(id) === 1) await api.until(id, 'in_progress');
      else await eventually(async () => expect((await api.show(id)).waiting?.on[0]).toBe(ids[0]));
    }
    workspace.signal('go');

    await api.until(ids[1]!, 'done');
    expect(repo.git('log', '-4', '--reverse', '--format=%s')).toBe('high\nolder\nnewer\nlow');
  });

  test('two workspaces that name one repository differently share its lease', async () => {
    const one = await open(UNREVIEWED);
    const other = prepare(UNREVIEWED);
    const link = join(other.workspace.root, 'link');
    symlinkSync(one.repo.path, link);
    await other.apply({ source: { repo: link } });

    await one.api.until(await one.api.create('One', writesAfter('go', { a: '' })), 'in_progress');
    const id = await other.api.create('Other', shell('ls > seen'));
    await eventually(async () =>
      expect((await other.api.show(id)).waiting?.on).toEqual(['another workspace']),
    );
    one.workspace.signal('go');
    await other.api.until(id, 'done');
    expect(one.repo.read('seen').split('\n')).toContain('a');
  });
});

describe.concurrent('attempts', () => {
  test('a change outside the write paths fails and names the files, but lock files are open to all', async () => {
    const { api, repo, followNext } = await open(UNREVIEWED);
    const body = script({
      execute: ({ run, write }) => {
        write('package-lock.json', '{}');
        write(run.feedback.join().includes('TEXT') ? 'src/a.js' : 'stray.js', '');
      },
    });
    const id = await api.create('Add', body, { writePaths: ['src'] });

    const blocked = await api.until(id, 'blocked needs_help');
    expect(blocked.waiting?.detail).toContain('changed stray.js, outside its write paths');
    expect(runsOf(blocked)).toEqual(['execute dev failed', 'execute dev failed']);
    await followNext(blocked);
    await api.until(id, 'done');
    expect(repo.git('show', '--format=', '--name-only')).toBe('package-lock.json\nsrc/a.js');
  });

  test('a failing check is retried with its output in the prompt', async () => {
    const { api } = await open({
      ...UNREVIEWED,
      source: { check: 'test ! -e wrong || { echo "the sum is $((6*7))"; false; }' },
    });
    const body = script({
      execute: ({ prompt, write }) =>
        write(prompt.includes(`sum is ${6 * 7}`) ? 'right' : 'wrong', ''),
    });
    const done = await api.until(await api.create('Add', body), 'done');
    expect(runsOf(done)).toEqual(['execute dev failed', 'execute dev done']);
  });

  test('a check that passes when run again is recorded as flaky, and costs no attempt', async () => {
    const { api } = await open(UNREVIEWED);
    const check = 'test -e ~/tried || { touch ~/tried; false; }';
    const done = await api.until(await api.create('Add', writes({ a: '' }), { check }), 'done');
    expect(done.change?.check).toMatchObject({ passed: true, flaky: true });
    expect(runsOf(done)).toEqual(['execute dev done']);
  });

  test('a check that fails on the base too blames nobody, until an issue that names it mends it', async () => {
    const check = 'test -e mended';
    const { api, followNext } = await open({ ...UNREVIEWED, source: { check } });
    const id = await api.create('Add', writes({ a: '' }));
    const blocked = await api.until(id, 'blocked source_broken');
    expect(runsOf(blocked)).toEqual(['execute dev interrupted']);

    await api.until(await api.create('Mend', writes({ mended: '' }), { check }), 'done');
    await followNext(blocked);
    await api.until(id, 'done');
  });

  test('what set-up writes is in no change, and a set-up that fails is a broken source', async () => {
    const { api, repo } = await open({
      ...UNREVIEWED,
      source: { setup: 'touch installed; test ! -e package.json' },
    });
    await api.until(await api.create('Look', shell('ls installed > seen')), 'done');
    expect(repo.git('show', '--format=', '--name-only')).toBe('seen');

    repo.commit({ 'package.json': '{}' });
    const blocked = await api.until(await api.create('Add', ''), 'blocked source_broken');
    expect(blocked.waiting?.detail).toContain('set-up');
  });
});

describe.concurrent('steering', () => {
  test('an issue waits in the backlog, then for a resume, and each says what moves it on', async () => {
    const { api, workspace, followNext } = await open(UNREVIEWED);
    const id = await workspace.create('Add', writes({ a: '' }), '--backlog');
    await workspace.json('pause');
    await followNext(await api.until(id, 'backlog backlog'));

    const paused = await api.until(id, 'todo paused');
    expect(paused.runs).toEqual([]);
    expect((await api.issues.listIssues({})).issues.map(standingOf)).toEqual(['todo paused']);
    await followNext(paused);
    await api.until(id, 'done');
  });

  test('cancelling an epic ends its runs with their process trees, and frees the lease', async () => {
    const { api, workspace } = await open(UNREVIEWED);
    const marker = `sleep 700.${process.pid}`;
    const { epic, chat, children } = await api.plan(
      plans(
        { key: 1, title: 'Hang', body: shell(`setsid ${marker} & ${marker}`) },
        { key: 2, title: 'Wait', blocked_by: [1] },
      ),
    );
    await eventually(() => expect(isRunning(marker)).toBe(true));
    const next = await api.create('Next', writes({ a: '' }));

    expect((await workspace.json('issue', 'cancel', epic)).status).toBe('cancelled');
    await eventually(() => expect(isRunning(marker)).toBe(false));
    expect(runsOf(await api.show(children[0]))).toEqual(['execute dev cancelled']);
    await api.until(next, 'done');
    expect(await api.told(chat, MessageKind.REPORT, 'Cancelled:')).toHaveLength(1);
  });

  test('a question frees the lease and keeps the work, and the answer starts the issue again', async () => {
    const { api, repo, followNext } = await open(UNREVIEWED);
    const body = script({
      execute: ({ prompt, exists, write }) => {
        if (exists('draft')) return write('answered', String(prompt.includes('ANS' + 'WER')));
        write('draft', '');
        return { outcome: 'question', summary: 'Which colour?' };
      },
    });
    const asking = await api.until(await api.create('Paint', body), 'todo question');
    expect(asking.waiting?.detail).toBe('Which colour?');
    await api.until(await api.create('Meanwhile', writes({ a: '' })), 'done');

    await followNext(asking);
    await api.until(asking.id, 'done');
    expect([repo.read('draft'), repo.read('answered')]).toEqual(['', 'true']);
  });

  test('an issue that nobody can take says whom to hire, and goes on once they are hired', async () => {
    const { api, workspace, followNext } = await open({
      files: { 'package.json': '{"dependencies":{"express":"5"}}' },
      team: { ceo: 'ceo', reviewer: 'code-reviewer', web: 'frontend' },
    });
    expect(await workspace.json('sources')).toMatchObject([
      { role: 'backend', owners: [], support: ['ceo', 'reviewer'], hire: 'backend' },
    ]);
    const { chat, children } = await api.plan(plans({ key: 1, title: 'Serve' }));
    await api.told(chat, MessageKind.NOTICE, 'cadre team hire backend');

    await followNext(await api.until(children[0], 'todo no_owner'));
    expect((await api.until(children[0], 'done')).assignee).toBe('backend');
  });

  test('issues go to the source that their words point to, and to its least busy owner', async () => {
    const { api, repo, workspace, apply } = prepare({
      team: { ceo: 'ceo', one: 'engineer', two: 'engineer' },
    });
    const billing = { repo: workspace.repository('billing').path };
    await apply({ settings: { sources: { billing, app: { repo: repo.path, primary: true } } } });
    const file = async (title: string) => {
      const { source, assignee } = await api.show(await api.create(title, '', { backlog: true }));
      return `${source} ${assignee}`;
    };

    expect([await file('Fix Billing'), await file('Fix rebilling')]).toEqual([
      'billing one',
      'app two',
    ]);
    await expect(api.create('Fix', '', { source: 'nowhere' })).rejects.toThrow(/nowhere/);
  });
});
