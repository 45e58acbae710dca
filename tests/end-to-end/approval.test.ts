import { AccessRole } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { runsOf, standingOf } from '../support/client.js';
import { script, writes } from '../support/scripts.js';
import { sharedServer, UNREVIEWED } from '../support/shared-server.js';

const { open } = sharedServer();
const { VIEWER, CONTRIBUTOR, APPROVER } = AccessRole;
const ADD = writes({ 'a.txt': 'a\n' });

function gated(approvers: string[], settings = {}) {
  return { ...UNREVIEWED, settings: { autonomy: 'high', approvers, ...settings } };
}

describe.concurrent('the approver gate', () => {
  test('`approve` shows the files, diff, check output and verdicts, and approves what it showed', async () => {
    const { api, workspace } = await open({
      source: { check: 'echo $((6*7)) passed' },
      settings: { approvers: ['owner'] },
    });
    const { id, next } = await api.atGate(await api.create('Add', ADD));
    expect(await workspace.json('inbox')).toMatchObject([{ id, next: `cadre approve ${id}` }]);

    const { stdout, stderr, exitCode } = await workspace.run(next.split(' ').slice(1));
    expect(exitCode).toBe(0);
    for (const shown of ['a.txt', '+1', '+a', '42 passed', 'review by reviewer'])
      expect(stdout + stderr).toContain(shown);
    await api.until(id, 'done');
  });

  test('the author of a change cannot approve it, and an admin decides in its place', async () => {
    const { api } = await open(gated(['member:dev', 'member:ceo']));
    const waiting = await api.atGate(await api.create('Add', ADD));
    expect(runsOf(waiting)).toEqual(['execute dev done', 'review ceo done']);

    const namesake = await api.as('dev', APPROVER);
    await expect(namesake.approve(waiting.id)).rejects.toThrow('not an approver');
    await api.approve(waiting.id);
    expect((await api.until(waiting.id, 'done')).decisions).toMatchObject([
      { by: 'member:ceo' },
      { by: 'user:owner', inPlaceOf: ['member:dev'] },
    ]);
  });

  test('`requester_may_approve: false` bars whoever asked for the work', async () => {
    const { api } = await open(gated(['group:team'], { requester_may_approve: false }));
    const asker = await api.as('asker', APPROVER, 'team');
    const other = await api.as('other', APPROVER, 'team');
    const { id } = await api.atGate(await asker.create('Add', ADD));

    await expect(asker.approve(id)).rejects.toThrow('asked for this work');
    await other.approve(id);
    await api.until(id, 'done');
  });

  test('a change that is altered after an approval needs it again, and its old digest is refused', async () => {
    const { api, followNext } = await open(gated(['owner', 'second']));
    const second = await api.as('second', APPROVER);
    const body = script({ execute: ({ run, write }) => write('a.txt', run.feedback.join()) });
    const { id, change } = await api.atGate(await api.create('Add', body));
    await api.approve(id);
    await second.reject(id, 'Not so.');
    await followNext(await api.until(id, 'blocked rejected'));

    const altered = await api.atGate(id);
    expect([altered.decisions, altered.waiting?.on]).toEqual([[], ['owner', 'second']]);
    await expect(api.issues.approveIssue({ id, digest: change?.digest })).rejects.toThrow('digest');
  });

  test('a rejection outlasts a retry with the same contents, until that approver changes it', async () => {
    const { api, repo } = await open(gated(['group:team']));
    const against = await api.as('against', APPROVER, 'team');
    const inFavour = await api.as('for', APPROVER, 'team');
    const { id } = await api.atGate(await api.create('Add', ADD));
    await against.reject(id, 'No.');
    expect(standingOf(await inFavour.approve(id))).toBe('blocked rejected');

    repo.commit({ 'newer.txt': '' });
    await api.issues.retryIssue({ id });
    expect((await api.until(id, 'blocked rejected')).runs).toHaveLength(2);
    await against.approve(id);
    await api.until(id, 'done');
  });

  test('a group needs its stated number of people, and a rule adds an approver whom only an admin removes', async () => {
    const approver_rules = [{ paths: ['*.txt'], approvers: ['absent'] }];
    const { api, workspace } = await open(gated(['group:team:2'], { approver_rules }));
    const [one, two] = [
      await api.as('one', APPROVER, 'team'),
      await api.as('two', APPROVER, 'team'),
    ];
    const { id } = await api.atGate(await api.create('Add', ADD));

    await one.approve(id);
    expect((await one.approve(id)).waiting?.on).toEqual(['group:team:2', 'absent']);
    expect((await one.issues.getInbox({})).issues).toEqual([]);
    expect((await two.approve(id)).waiting?.on).toEqual(['absent']);
    await expect(api.approve(id)).rejects.toThrow('not an approver');
    await expect(one.issues.removeApprover({ id, approver: 'absent' })).rejects.toThrow('admin');
    await workspace.json('issue', 'remove-approver', id, 'absent');
    await api.until(id, 'done');
  });
});

describe.concurrent('access', () => {
  test('each role includes the one before it, and nothing more', async () => {
    const { api } = await open(gated(['user']));
    const [viewer, contributor, approver] = await Promise.all(
      [VIEWER, CONTRIBUTOR, APPROVER].map((role) => api.as('user', role)),
    );
    await expect(viewer!.create('Add', ADD)).rejects.toThrow('permission_denied');
    const { id } = await viewer!.atGate(await contributor!.create('Add', ADD));
    await expect(contributor!.approve(id)).rejects.toThrow('permission_denied');
    await expect(contributor!.issues.undoIssue({ id })).rejects.toThrow('permission_denied');
    await expect(approver!.as('more', VIEWER)).rejects.toThrow('permission_denied');
    await approver!.approve(id);
    await viewer!.until(id, 'done');
  });

  test('a token works in its own workspace only, and not once it is revoked', async () => {
    const [{ workspace }, other] = await Promise.all([open(), open()]);
    const { id, token } = await workspace.json('token', 'create', 'user', '--role', 'admin');
    const list = async (folder = workspace) =>
      (await folder.run(['issue', 'list'], { CADRE_TOKEN: token })).exitCode;

    expect([await list(), await list(other.workspace)]).toEqual([0, 1]);
    await workspace.json('token', 'revoke', id);
    expect(await list()).toBe(1);
  });
});
