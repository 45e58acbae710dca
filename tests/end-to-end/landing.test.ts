import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Verdict } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { eventually, runsOf, standingOf } from '../support/client.js';
import { isRunning } from '../support/processes.js';
import { scriptedTeam } from '../support/scripted-team.js';
import { script, shell, writes } from '../support/scripts.js';
import { sharedServer, UNREVIEWED } from '../support/shared-server.js';

const { open, prepare } = sharedServer();
const GATED = { ...UNREVIEWED, settings: { autonomy: 'high', approvers: ['owner'] } };

describe.concurrent('the landing queue', () => {
  test('of two issues that edit one line, one lands and the other returns with the name of the file', async () => {
    const { api, repo } = await open({ ...GATED, files: { 'price.txt': '1\n' } });
    const append = (data: string) =>
      script({
        data,
        execute: ({ data, run, read, write }) => {
          write('price.txt', `${read('price.txt').trim()}${data}\n`);
          return { summary: run.feedback.join() };
        },
      });
    const [first, second] = [
      await api.create('First', append('2')),
      await api.create('Next', append('3')),
    ];
    await Promise.all([api.atGate(first), api.atGate(second)]);
    await api.approve(first);
    await api.until(first, 'done');
    await api.approve(second);

    const returned = await api.atGate(second);
    expect(returned.change?.summary).toMatch(/conflicts .* price\.txt/);
    expect([returned.rounds, returned.decisions, repo.read('price.txt')]).toEqual([1, [], '12\n']);
    await api.approve(second);
    await api.until(second, 'done');
    expect(repo.read('price.txt')).toBe('123\n');
  });

  test('the culprit of a failing batch goes back with the output, and the others land', async () => {
    const { api, repo, workspace, apply } = prepare(GATED);
    const marker = `holds-the-queue-${process.pid}`;
    const hold = `test ! -e first -o ! -e armed || until [ -e ${workspace.signals}/go ]; do sleep 0.1; done`;
    const check = `: ${marker}; ${hold}; test ! -e armed -o ! -e c || { echo c is not allowed; false; }`;
    await apply({ source: { check } });
    const names = ['first', 'a', 'b', 'c', 'd'];
    const ids: string[] = [];
    for (const name of names) {
      const body = script({
        data: name,
        execute: ({ data, run, write }) =>
          run.feedback.length > 0
            ? { outcome: 'blocked', summary: run.feedback.join() }
            : write(data, ''),
      });
      ids.push(await api.create(name, body, { writePaths: [name] }));
    }
    await Promise.all(ids.map((id) => api.atGate(id)));
    repo.commit({ armed: '' }, 'Forbid c');

    // The others gather behind the first, whose check is held.
    await api.approve(ids[0]!);
    await eventually(() => expect(isRunning(marker)).toBe(true));
    for (const id of ids.slice(1)) await api.approve(id);
    workspace.signal('go');

    const culprit = await api.until(ids[3]!, 'blocked needs_help');
    expect([culprit.rounds, culprit.waiting?.detail]).toEqual([
      1,
      expect.stringContaining('c is not allowed'),
    ]);
    for (const id of ids.toSpliced(3, 1)) expect((await api.until(id, 'done')).rounds).toBe(0);
    expect(repo.git('log', '-4', '--format=%s').split('\n').sort()).toEqual([
      'a',
      'b',
      'd',
      'first',
    ]);
  });

  test('a tip that fails by itself blames nobody, and a retry lands with no new run', async () => {
    const { api, repo, followNext } = await open({
      ...GATED,
      source: { check: 'test ! -e broken' },
    });
    const id = await api.create('Add', writes({ 'a.txt': 'a\n' }));
    await api.atGate(id);
    repo.commit({ broken: '' });
    await api.approve(id);

    const blocked = await api.until(id, 'blocked source_broken');
    repo.commit({ broken: undefined });
    await followNext(blocked);
    const done = await api.until(id, 'done');
    expect([done.rounds, runsOf(done)]).toEqual([0, ['execute dev done']]);
  });

  test('a push that the remote rejects is not recorded as landed, and a retry lands with no new run', async () => {
    const { api, repo, workspace, apply, followNext } = prepare(UNREVIEWED);
    const remote = repo.clone(join(workspace.root, 'remote.git'), '--bare');
    remote.hook('pre-receive', 'echo the branch is frozen; exit 1');
    await apply({ source: { repo: `file://${remote.path}` } });
    const id = await api.create('Add', writes({ 'a.txt': 'a\n' }));

    const refused = await api.until(id, 'blocked landing_refused');
    expect(refused.waiting?.detail).toContain('the branch is frozen');
    expect([refused.commit, remote.head()]).toEqual(['', repo.head()]);

    rmSync(join(remote.path, 'hooks/pre-receive'));
    await followNext(refused);
    const done = await api.until(id, 'done');
    expect([done.commit, runsOf(done)]).toEqual([remote.head(), ['execute dev done']]);
  });

  test('uncommitted work that is in the way is named and kept, and a retry lands with no new run', async () => {
    const { api, repo, followNext } = await open({ ...UNREVIEWED, files: { 'a.txt': 'old\n' } });
    repo.write({ 'a.txt': 'mine\n' });
    const id = await api.create('Edit', writes({ 'a.txt': 'new\n' }));

    const refused = await api.until(id, 'blocked landing_refused');
    expect(refused.waiting?.detail).toContain('a.txt');
    expect(repo.read('a.txt')).toBe('mine\n');

    repo.write({ 'a.txt': 'old\n' });
    await followNext(refused);
    expect(runsOf(await api.until(id, 'done'))).toEqual(['execute dev done']);
    expect(repo.read('a.txt')).toBe('new\n');
  });

  test('regenerate runs on the merged result, and may alter only the generated paths', async () => {
    const { api, repo } = await open({
      ...UNREVIEWED,
      files: { 'parts/0': '', 'index.txt': '0\n' },
      source: {
        regenerate: 'ls parts > index.txt; test ! -e parts/bad || touch stray',
        generated: ['index.txt'],
      },
      settings: { autonomy: 'high', review: { max_rounds: 1 } },
    });
    const add = (name: string) =>
      api.create(name, writes({ [`parts/${name}`]: '' }), { writePaths: [`parts/${name}`] });
    const [a, b, bad] = await Promise.all([add('a'), add('b'), add('bad')]);

    await Promise.all([api.until(a, 'done'), api.until(b, 'done')]);
    expect((await api.until(bad, 'in_review human_review')).waiting?.detail).toMatch(
      /stray, outside the generated paths/,
    );
    expect(repo.read('index.txt')).toBe('0\na\nb\n');
    expect(repo.git('rev-list', '--count', 'main')).toBe('3');
  });

  test('an approved change that is only replayed on a newer tip keeps its approval, and is checked again', async () => {
    const { api, repo } = await open({ ...GATED, source: { check: 'ls' } });
    const id = await api.create('Add', writes({ 'a.txt': 'a\n' }));
    const { change } = await api.atGate(id);
    const newer = repo.commit({ 'newer.txt': '' });
    const output = api.log.watchOutput({ workspace: api.workspace, correlation: id });
    const checkedAgain = (async () => {
      for await (const { text } of output) if (text.includes('newer.txt')) return true;
      return false;
    })();
    await api.approve(id);

    const done = await api.until(id, 'done');
    expect(await checkedAgain).toBe(true);
    expect(done.decisions).toMatchObject([{ verdict: Verdict.APPROVE, digest: change?.digest }]);
    expect([repo.head('main~'), runsOf(done)]).toEqual([newer, ['execute dev done']]);
  });
});

describe.concurrent('undo', () => {
  test('before landing it cancels the issue and keeps the diff', async () => {
    const { api, repo, workspace } = await open(GATED);
    const id = await api.create('Add', writes({ 'a.txt': 'kept\n' }));
    await api.atGate(id);

    expect((await workspace.json('undo', id)).status).toBe('cancelled');
    expect((await workspace.run(['issue', 'diff', id])).stdout).toContain('+kept');
    expect(repo.git('rev-list', '--count', 'main')).toBe('1');
  });

  test('after landing it files one revert, with no agent and with the undo as the approval', async () => {
    const { api, repo, workspace } = await open({ ...GATED, source: { check: 'true' } });
    const tree = repo.head('HEAD^{tree}');
    const id = await api.create('Add', shell('echo a > a.txt; rm README.md'));
    await api.atGate(id);
    await api.approve(id);
    await api.until(id, 'done');

    const revert = await api.until((await workspace.json('issue', 'undo', id)).id, 'done');
    expect([revert.reverts, revert.runs, repo.head('HEAD^{tree}')]).toEqual([id, [], tree]);
    expect(repo.git('log', '-1', '--format=%(trailers)')).toContain('Approved-by: owner');
    expect((await api.issues.undoIssue({ id })).issue?.id).toBe(revert.id);
    expect(repo.git('rev-list', '--count', 'main')).toBe('3');
  });

  test('a revert that conflicts changes nothing, and says why', async () => {
    const { api, repo } = await open(UNREVIEWED);
    const id = await api.create('Add', writes({ 'a.txt': 'a\n' }));
    await api.until(id, 'done');
    const later = repo.commit({ 'a.txt': 'later\n' });

    await expect(api.issues.undoIssue({ id })).rejects.toThrow(/conflicts .* a\.txt/);
    expect(repo.head()).toBe(later);
    expect((await api.issues.listIssues({})).issues).toHaveLength(1);
  });
});

test.concurrent(
  'an action that is killed has an unknown outcome, and waits for a person',
  async () => {
    const { workspace: host } = prepare();
    const { api } = await scriptedTeam(
      { grpc: host.env.CADRE_URL!, token: host.env.CADRE_TOKEN! },
      {
        'backend.execute': ({ run }) => ({
          outcome: 'delegated',
          delegate: [{ to: 'deployer', brief: run.issue.title }],
        }),
        'deployer.brief': ({ run }) => ({ outcome: 'action', action: run.briefs[0]?.text }),
      },
      { actions: { killed: { source: 'api', command: 'kill -KILL $$', approvers: [] } } },
    );
    await api.create('killed', '', { source: 'api' });
    const { id } = await eventually(async () => {
      const action = (await api.issues.listIssues({})).issues.find(({ action }) => action);
      expect(action?.waiting?.needsPerson).toBe(true);
      return action!;
    });
    expect(standingOf(await api.show(id))).toBe('in_review question');
  },
);
