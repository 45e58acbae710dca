import { once } from 'node:events';
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import {
  ChatService,
  CommitSchema,
  IssueService,
  type IssueSchema,
  LogService,
  MessageKind,
  type PlanSchema,
  PlanStage,
  Reason,
  RunOutcome,
  Status,
  WorkspaceService,
} from '@cadre/contracts';
import { expect, test } from 'vitest';
import { scriptedServer } from '../scripted-server.test-support.js';

const approval = { reason: Reason.APPROVAL, on: ['dana'], needsPerson: true };

test.each<[MessageInitShape<typeof IssueSchema>, number]>([
  [{ status: Status.DONE }, 0],
  [{ status: Status.CANCELLED }, 1],
  [{ status: Status.BLOCKED, waiting: { reason: Reason.NEEDS_HELP, needsPerson: true } }, 1],
  [{ status: Status.IN_REVIEW, waiting: approval }, 3],
])('issue wait passes over a lease, and ends on %j with status %i', async (end, expected) => {
  let reads = 0;
  const leased = { status: Status.TODO, waiting: { reason: Reason.LEASE } };
  const { cadre } = await scriptedServer((router) =>
    router.rpc(IssueService.method.getIssue, () => ({ issue: ++reads < 4 ? leased : end })),
  );
  expect((await cadre('issue', 'wait', 'a1')).status).toBe(expected);
  expect(reads).toBe(4);
});

test.each<[MessageInitShape<typeof PlanSchema>, MessageKind, number]>([
  [{ stage: PlanStage.REPORTED, status: Status.DONE }, MessageKind.REPORT, 0],
  [{ stage: PlanStage.REPORTED, status: Status.BLOCKED }, MessageKind.REPORT, 1],
  [{ stage: PlanStage.ANSWERED }, MessageKind.REPLY, 0],
  [{ stage: PlanStage.ANSWERED, runs: [{ outcome: RunOutcome.QUESTION }] }, MessageKind.REPLY, 3],
  [{ stage: PlanStage.FAILED }, MessageKind.NOTICE, 1],
])("plan wait on %j ends with that plan's closing message", async (plan, kind, expected) => {
  let reads = 0;
  const earlier = { plan: 'p0', kind, text: 'about an earlier request' };
  const { cadre } = await scriptedServer((router) =>
    router.service(ChatService, {
      getPlan: () => ({ plan: { ...plan, id: 'p1', chat: 'c1' } }),
      getChat: () => ({
        messages: ++reads < 2 ? [earlier] : [earlier, { plan: 'p1', kind, text: 'the end' }],
      }),
    }),
  );
  const { status, stdout } = await cadre('plan', 'wait', 'p1', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([expected, { chat: 'c1', report: 'the end' }]);
});

test('ask --wait resumes a broken watch, shows its own steps once, and stops for a person', async () => {
  const assigned = (aggregateId: string, correlation: string, assignee: string) =>
    create(CommitSchema, {
      aggregateId,
      correlation,
      events: [{ kind: { case: 'issueAssigned', value: { assignee } } }],
    });
  const resumedAfter: unknown[] = [];
  let needsPerson = false;
  const server = await scriptedServer((router) => {
    router.service(ChatService, {
      ask: () => ({ chat: 'c1', plan: 'p1' }),
      getPlan: () => ({
        plan: { id: 'p1', stage: PlanStage.UNDER_WAY, children: ['a1'], needsPerson },
      }),
    });
    router.rpc(WorkspaceService.method.getWorkspace, () => ({}));
    router.rpc(IssueService.method.getIssue, () => ({
      issue: { id: 'a1', status: Status.IN_REVIEW, waiting: approval, next: 'cadre approve a1' },
    }));
    router.rpc(LogService.method.watchEvents, async function* ({ after }, { signal }) {
      resumedAfter.push(after);
      yield { position: after ?? 7n };
      if (after === undefined) await once(signal, 'abort');
      if (after === 7n) {
        yield { position: 8n, commit: assigned('a1', 'p1', 'backend') };
        yield { position: 9n, commit: assigned('z9', 'p9', 'stranger') };
        throw new Error('the watch broke');
      }
      needsPerson = after === 9n;
    });
  });

  const { status, stdout, stderr } = await server.cadre('ask', 'Do it', '--wait');
  expect(resumedAfter.slice(0, 3)).toEqual([undefined, 7n, 9n]);
  expect(stderr).toBe('Asked in chat c1.\na1          assigned to backend\n\n');
  expect([status, stdout]).toEqual([3, expect.stringContaining('cadre approve a1')]);
});

test('a wait outlasts a server that keeps dropping its connections', async () => {
  let reads = 0;
  const server = await scriptedServer((router) =>
    router.rpc(IssueService.method.getIssue, () => {
      if (++reads > 1 && reads < 8) server.dropConnections();
      return { issue: { id: 'a1', status: reads < 8 ? Status.TODO : Status.DONE } };
    }),
  );
  expect(await server.cadre('issue', 'wait', 'a1')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('The server is away'),
  });
});
