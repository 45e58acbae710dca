import { MessageKind } from '@cadre/contracts';
import { writeFiles } from '@cadre/testing';
import { describe, expect, test } from 'vitest';
import { runsOf } from '../support/client.js';
import { plans, script, shell, writes, writesAfter } from '../support/scripts.js';
import { sharedServer, UNREVIEWED } from '../support/shared-server.js';

const { open } = sharedServer();
const { NOTICE, REPLY, REPORT } = MessageKind;
const APPROVING = { ...UNREVIEWED, settings: { autonomy: 'high', plan_approval: true } };
const TWO = plans(
  { key: 'a', title: 'A', body: writes({ a: '' }) },
  { key: 'b', title: 'B', body: shell('ls a > b'), blocked_by: ['a'] },
);

describe.concurrent('planning', () => {
  test('an answer files nothing, and the next request in the chat is planned with it in view', async () => {
    const { api } = await open();
    const { chat } = await api.chats.ask({
      text: script({ plan: () => ({ summary: 6 * 7 + '' }) }),
    });
    await api.told(chat, REPLY, '42');
    const text = script({ plan: ({ prompt }) => ({ summary: `${prompt.includes(6 * 7 + '')}` }) });
    await api.chats.ask({ chat, text });

    expect(await api.told(chat, REPLY, 'true')).toEqual(['42', 'true']);
    expect((await api.issues.listIssues({})).issues).toEqual([]);
  });

  test('an invalid plan goes back with its errors twice, and then the chat is told', async () => {
    const { api } = await open();
    const text = script({
      plan: ({ run }) => {
        const last = run.feedback.at(-1) ?? '';
        const cycle = { blocked_by: [1] };
        const fault = last.includes('cycle') ? { assignee: 'ceo' } : cycle;
        const issue = { key: 1, title: 'Wrong', ...(last ? fault : { source: 'nowhere' }) };
        return { plan: { issues: [issue, { key: 2, title: 'Right' }] } };
      },
    });
    const { chat, plan } = await api.chats.ask({ text });

    expect(await api.told(chat, NOTICE, 'ceo is the orchestrator')).toHaveLength(1);
    expect((await api.show(plan)).runs.map(({ summary }) => summary)).toEqual(
      ['nowhere', 'cycle', 'orchestrator'].map((word) => expect.stringContaining(word)),
    );
    expect((await api.issues.listIssues({})).issues).toEqual([]);
  });

  test('a planner that dies mid-plan and then words it differently leaves one set of issues', async () => {
    const { api } = await open();
    const text = script({
      plan: ({ run }) => {
        const wording = run.feedback.length > 0 ? 'Second' : 'First';
        const issues = [1, 2].map((key) => ({ key, title: `${wording} ${key}`, ready: false }));
        if (wording === 'Second') return { plan: { issues } };
        console.log(`⟦report⟧ ${JSON.stringify({ outcome: 'done', plan: { issues } })}`);
        return process.kill(process.pid, 'SIGKILL');
      },
    });
    const { epic } = await api.plan(text);

    expect(runsOf(await api.show(epic))).toEqual(['plan ceo failed', 'plan ceo done']);
    const { issues } = await api.issues.listIssues({ parent: epic });
    expect(issues.map(({ title }) => title)).toEqual(['Second 1', 'Second 2']);
  });

  test('a plan waits until it is accepted, and a dependant starts from the commit of its blocker', async () => {
    const { api, repo, workspace, followNext } = await open(APPROVING);
    const asked = await workspace.run(['ask', TWO, '--wait', '--json']);
    expect(asked.exitCode).toBe(3);
    const [waiting, ...others] = (await api.issues.getInbox({})).issues;
    expect([waiting?.children, others]).toEqual([[], []]);

    await followNext(await api.until(waiting!.id, 'todo plan_approval'));
    expect(await api.told(JSON.parse(asked.stdout).chat, REPORT)).toHaveLength(1);
    expect(repo.read('b')).toBe('a\n');
  });

  test('a plan can be edited, or refused', async () => {
    const { api, repo, workspace } = await open(APPROVING);
    const [edited, refused] = await Promise.all([1, 2].map(() => api.chats.ask({ text: TWO })));
    await api.until(edited!.plan, 'todo plan_approval');
    await api.until(refused!.plan, 'todo plan_approval');

    const plan = await workspace.json('plan', 'show', edited!.plan);
    plan.issues = [{ ...plan.issues[0], title: 'Only A' }];
    writeFiles(workspace.dir, { 'plan.json': JSON.stringify(plan) });
    await workspace.json('plan', 'accept', edited!.plan, '--file', 'plan.json');
    await workspace.json('plan', 'refuse', refused!.plan);

    await api.told(edited!.chat, REPORT);
    await api.told(refused!.chat, NOTICE, 'refused by owner');
    expect(repo.git('log', '--format=%s')).toBe('Only A\nFirst commit');
    expect((await api.issues.getInbox({})).issues).toEqual([]);
    await expect(api.chats.acceptPlan({ id: refused!.plan })).rejects.toThrow(/is refused/);
  });
});

describe.concurrent('closing the loop', () => {
  test('the dependants of a cancelled blocker show why, and the epic reports once, also after a retry', async () => {
    const { api, workspace, followNext } = await open(UNREVIEWED);
    const { chat, epic, children } = await api.plan(
      plans(
        { key: 1, title: 'Blocker', body: writesAfter('go', { a: '' }) },
        { key: 2, title: 'Dependant', blocked_by: [1] },
        { key: 3, title: 'Last', blocked_by: [2] },
      ),
    );
    const [blocker, dependant, last] = children;
    await followNext(await api.until(dependant, 'todo dependency'));
    await api.issues.cancelIssue({ id: blocker });

    const blocked = await api.until(dependant, 'blocked blocker_failed');
    expect(blocked.waiting?.detail).toBe(`It depends on ${blocker}, which is cancelled.`);
    await api.until(last, 'blocked blocker_failed');
    await api.until(epic, 'blocked blocker_failed');
    await api.told(chat, REPORT, 'Blocked');

    workspace.signal('go');
    await followNext(blocked);
    await api.until(epic, 'done');
    await api.told(chat, NOTICE, `${last} "Last" is done`);
    expect(await api.messages(chat, REPORT)).toHaveLength(1);
  });

  test('at the end of a chain of failed blockers, the next command still moves the issue on', async () => {
    const { api, followNext } = await open(UNREVIEWED);
    const first = await api.create('First', '', { backlog: true });
    const second = await api.create('Second', '', { blockedBy: [first] });
    const third = await api.create('Third', '', { blockedBy: [second] });
    await api.issues.cancelIssue({ id: first });

    await followNext(await api.until(third, 'blocked blocker_failed'));
    await api.until(third, 'done');
  });

  test('dropping the link frees the dependant of a failed blocker', async () => {
    const { api, workspace } = await open(UNREVIEWED);
    const blocker = await api.create('Fail', script({ execute: () => ({ outcome: 'blocked' }) }));
    const id = await api.create('Depend', '', { blockedBy: [blocker] });
    await api.until(id, 'blocked blocker_failed');
    expect(runsOf(await api.show(blocker))).toEqual(['execute dev blocked']);

    await workspace.json('issue', 'unblock', id, blocker);
    await api.until(id, 'done');
  });

  test('one notice lists what waits for people, and the report is posted even when the model fails', async () => {
    const { api, followNext } = await open(UNREVIEWED);
    const text = script({
      plan: () => ({
        plan: { issues: [1, 2].map((key) => ({ key, title: `Part ${key}`, ready: false })) },
      }),
      report: () => process.exit(1),
    });
    const { chat, epic, children } = await api.plan(text);
    const [notice, ...more] = await api.told(chat, NOTICE, 'Only people can move');
    expect(more).toEqual([]);
    for (const id of children) expect(notice).toContain(`cadre issue start ${id}`);

    await followNext(await api.until(epic, 'in_progress backlog'));
    await api.issues.cancelIssue({ id: children[1] });
    expect(await api.told(chat, REPORT)).toEqual([
      expect.stringMatching(/^Done:\n.*Part 1.*\n\nCancelled:\n.*Part 2/),
    ]);
    await api.until(epic, 'done');
  });
});

test('input past a limit is refused with the name of the limit', async () => {
  const { api } = await open(UNREVIEWED);
  const id = await api.create('é'.repeat(500), '', { backlog: true });
  const text = 'x'.repeat(256 * 1024);
  await api.issues.commentOnIssue({ id, text });

  await expect(api.create('x'.repeat(501), '')).rejects.toThrow('limit for title');
  await expect(api.issues.commentOnIssue({ id, text: `${text}x` })).rejects.toThrow('for comment');
  await expect(api.chats.ask({ text: `${text}x` })).rejects.toThrow('limit for message');
  const issues = Array.from({ length: 201 }, (_, key) => ({ key, title: 'One of too many' }));
  const { chat } = await api.chats.ask({ text: plans(...issues) });
  await api.told(chat, NOTICE, 'limit for issues in a plan');
});
