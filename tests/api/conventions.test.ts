import { AuditService, LogService, Reason, Status } from '@cadre/contracts';
import { createClient } from '@connectrpc/connect';
import { describe, expect, test } from 'vitest';
import { plans, writes } from '../support/scripts.js';
import { sharedServer, UNREVIEWED } from '../support/shared-server.js';
import { outcomeOf, transportTo } from './calls.js';
import { examples } from './examples.js';

const { open } = sharedServer();
const GATED = { ...UNREVIEWED, settings: { autonomy: 'high', approvers: ['owner'] } };

describe.concurrent('the API', () => {
  test('names the field that is wrong', async () => {
    const { issues, chats, workspaces } = (await open(UNREVIEWED)).api;
    const calls = {
      'invalid draft': issues.createIssue({}),
      'invalid draft.title': issues.createIssue({ draft: { title: ' \n' } }),
      'over_limit draft.body': issues.createIssue({
        draft: { title: 'T', body: 'é'.repeat(131_073) },
      }),
      'invalid draft.tier': issues.createIssue({ draft: { title: 'T', tier: 9 as never } }),
      'invalid statuses': issues.listIssues({ statuses: [Status.DONE, 99 as never] }),
      'invalid page_token': issues.listIssues({ pageToken: 'next' }),
      'over_limit label': issues.countIssues({ label: 'x'.repeat(501) }),
      'invalid id': issues.getIssue({}),
      'invalid reason': issues.rejectIssue({ id: 'i-1' }),
      'invalid text': chats.ask({}),
      'invalid issues[1].title': chats.acceptPlan({ id: 'p-1', issues: [{ title: 'T' }, {}] }),
      'invalid utc_offset_minutes': workspaces.getUsage({ utcOffsetMinutes: 100_000 }),
    };
    expect(await Promise.all(Object.values(calls).map(outcomeOf))).toEqual(
      Object.keys(calls).map((outcome) => `InvalidArgument ${outcome}`),
    );
    expect(await issues.countIssues({})).toMatchObject({ counts: [] });
  });

  test('shows each write in the very next query, and finds it by every filter', async () => {
    const { api, workspace } = await open(UNREVIEWED);
    const ids = await Promise.all(
      Array.from({ length: 12 }, async (_, at) => {
        const id = await api.create(`Task ${at}.`, 'Later', {
          backlog: true,
          labels: [`of-${at % 2}`],
        });
        expect((await api.issues.listIssues({ text: `${id} task` })).issues).toMatchObject([
          { id, body: 'Later' },
        ]);
        if (at > 3) return id;
        await api.issues.cancelIssue({ id });
        expect((await api.issues.countIssues({ text: id })).counts).toMatchObject([
          { status: Status.CANCELLED, count: 1 },
        ]);
        return id;
      }),
    );

    await api.workspaces.setPaused({ paused: true });
    await api.issues.startIssue({ id: ids[5] });
    await api.until(ids[5]!, 'todo paused');
    expect(
      (await api.issues.listIssues({ reasons: [Reason.PAUSED], light: true })).issues,
    ).toMatchObject([{ id: ids[5], body: '', waiting: { reason: Reason.PAUSED } }]);
    const listed = (...flags: string[]) => workspace.json('issue', 'list', ...flags);
    expect(
      await listed('--label', 'OF-1', '--reason', 'backlog', '--search', 'TASK 7.'),
    ).toMatchObject([{ id: ids[7] }]);
    const { issues } = await api.issues.listIssues({});
    expect(await listed('--newest-first', '--limit', '1')).toMatchObject([
      { id: issues.at(-1)?.id },
    ]);
  });

  test('carries out a repeated command once, also on an epic, and lists and pages chats', async () => {
    const { api, workspace } = await open(GATED);
    const idempotencyKey = 'once';
    const twice = async <Reply>(command: () => Promise<Reply>) => [
      await command(),
      await command(),
    ];
    const later = (key: string) => ({
      key,
      title: key,
      body: writes({ [key]: 'x' }),
      ready: false,
    });

    const [first, second] = await twice(() =>
      api.issues.createIssue({ draft: { title: 'T', backlog: true }, idempotencyKey }),
    );
    const { id } = first!.issue!;
    expect(second!.issue!.id).toBe(id);
    await twice(() => api.issues.commentOnIssue({ id, text: 'Hello', idempotencyKey }));
    expect((await api.show(id)).comments).toHaveLength(1);

    const { chat, epic } = await api.plan(plans(later('a'), later('b')));
    await twice(() => api.issues.startIssue({ id: epic, idempotencyKey }));
    expect(await outcomeOf(api.issues.startIssue({ id: epic }))).toBe(
      'FailedPrecondition wrong_state',
    );

    const [asked] = await twice(() => api.chats.ask({ text: 'How\nare you?', idempotencyKey }));
    await api.chats.archiveChat({ id: chat });
    expect(await workspace.json('chat', 'list')).toMatchObject([
      { id: asked!.chat, title: 'How are you?', archived: false },
      { id: chat, archived: true },
    ]);
    const newest = await api.chats.getChat({ id: chat, pageSize: 1 });
    const earlier = await api.chats.getChat({ id: chat, pageToken: newest.nextPageToken });
    const { messages } = await api.chats.getChat({ id: chat });
    expect([...earlier.messages, ...newest.messages]).toEqual(
      messages.slice(0, earlier.messages.length + 1),
    );
  });

  test('pages the inbox and the log, and shows the board as it was', async () => {
    const { api, workspace: folder } = await open(GATED);
    const { workspace } = api;
    const transport = transportTo(folder.env.CADRE_URL!, api.token);
    const [log, audit] = [
      createClient(LogService, transport),
      createClient(AuditService, transport),
    ];
    const ids: string[] = [];
    for (const name of ['a', 'b'])
      ids.push(await api.create(name, writes({ [name]: 'x' }), { writePaths: [name] }));
    await Promise.all(ids.map((id) => api.atGate(id)));

    const first = await api.issues.getInbox({ pageSize: 1 });
    const second = await api.issues.getInbox({ pageSize: 1, pageToken: first.nextPageToken });
    expect([first, second]).toMatchObject([
      { issues: [{ id: ids[0] }] },
      { issues: [{ id: ids[1] }], nextPageToken: '' },
    ]);

    const { lastPosition: position, firstPosition, entries } = await log.listEvents({ workspace });
    const then = await api.issues.listIssues({ light: true, newestFirst: true });
    await api.issues.cancelIssue({ id: ids[0] });
    expect([entries[0]?.position, entries.at(-1)?.position]).toEqual([firstPosition, position]);
    const before = await log.listEvents({
      workspace,
      from: { case: 'before', value: position },
      pageSize: 3,
    });
    expect(before.entries).toEqual(entries.slice(-4, -1));
    const own = await log.listEvents({
      workspace,
      id: ids[0],
      from: { case: 'after', value: position },
    });
    expect(own.entries.map(({ commit }) => commit?.cause)).toContain('CancelIssue');

    expect(await audit.replayBoard({ workspace, position, perStatus: 1 })).toMatchObject({
      counts: [{ status: Status.IN_REVIEW, count: 2 }],
      issues: [then.issues[0]],
    });
    expect(await audit.replayBoard({ workspace, position: firstPosition })).toMatchObject({
      counts: [],
      issues: [],
    });
  });

  test.each(examples)(
    'lets the example in $language file, watch and land an issue',
    async ({ run }) => {
      const { api, workspace, repo } = await open(GATED);
      const { stdout } = await run({ ...workspace.env, CADRE_WORKSPACE: api.workspace });

      const [issue] = (await api.issues.listIssues({})).issues;
      expect(issue).toMatchObject({ status: Status.DONE, decisions: [{ by: 'user:owner' }] });
      expect(repo.git('show', `${issue!.commit}:README.md`)).toContain('It says the.');
      expect(stdout).toMatch(
        new RegExp(`${issue!.id} \\S*issue_?filed[^]*${issue!.id} STATUS_DONE$`, 'i'),
      );
    },
    600_000,
  );
});
