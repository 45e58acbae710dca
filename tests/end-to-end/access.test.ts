import type { DescMethod } from '@bufbuild/protobuf';
import {
  AccessRole,
  AuditService,
  ChatService,
  Health,
  HealthCheckResponse_ServingStatus,
  IssueService,
  LogService,
  ServerReflection,
  WorkspaceService,
} from '@cadre/contracts';
import { Code, ConnectError, createClient, type Transport } from '@connectrpc/connect';
import { createGrpcTransport } from '@connectrpc/connect-node';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { TestWorkspace, type Server } from '../support/workspace.js';

const SERVICES = [WorkspaceService, ChatService, IssueService, LogService, AuditService];

const READS =
  'GetWorkspace ListSources ListSessions GetDiary GetUsage GetChat GetPlan GetIssue ListIssues GetInbox WatchEvents WatchOutput ReadBlob Replay FindCommit';
const AUDITS = 'Export SignCheckpoint Verify';
const CONTRIBUTES =
  'Ask ArchiveChat CreateIssue StartIssue CancelIssue RetryIssue CommentOnIssue DropBlocker';
const DECIDES = 'AcceptPlan RefusePlan ApproveIssue RejectIssue UndoIssue';
const ADMINISTERS = 'ApplyConfig SetPaused CreateToken RevokeToken RemoveApprover Erase';
const OPERATES = 'RebuildReadModel Backup';

const workspace = new TestWorkspace();
let server: Server;
let transport: Transport;

beforeAll(async () => {
  workspace.configure({ sources: { app: { repo: workspace.repository('app').path } } });
  server = await workspace.up();
  transport = createGrpcTransport({ baseUrl: `http://${server.grpc}` });
});

afterAll(async () => {
  await server.stop();
  workspace.remove();
});

/** Whether a nearly empty request gets past authentication, whatever becomes of it then. */
async function isAdmitted(method: DescMethod, token: string | undefined, name: string) {
  const headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
  // A bad correlation ends the one stream that would otherwise stay silent.
  const request = { workspace: name, correlation: '!' };
  const hangUp = new AbortController();
  try {
    const reply = (createClient(method.parent, transport) as never)[method.localName] as (
      request: object,
      options: object,
    ) => Promise<unknown> & AsyncIterable<unknown>;
    const answer = reply(request, { headers, signal: hangUp.signal });
    await (method.methodKind === 'unary' ? answer : answer[Symbol.asyncIterator]().next());
    return true;
  } catch (error) {
    return ![Code.Unauthenticated, Code.PermissionDenied].includes(ConnectError.from(error).code);
  } finally {
    hangUp.abort();
  }
}

async function admitted(token: string | undefined, name = 'test') {
  const methods = SERVICES.flatMap((service) => service.methods);
  const results = await Promise.all(methods.map((method) => isAdmitted(method, token, name)));
  return methods
    .filter((_, index) => results[index])
    .map((method) => method.name)
    .sort();
}

const names = (...groups: string[]) => groups.flatMap((group) => group.split(' ')).sort();

test.each([
  ['VIEWER', names(READS)],
  ['AUDITOR', names(READS, AUDITS)],
  ['CONTRIBUTOR', names(READS, CONTRIBUTES)],
  ['APPROVER', names(READS, CONTRIBUTES, DECIDES)],
  ['ADMIN', names(READS, AUDITS, CONTRIBUTES, DECIDES, ADMINISTERS)],
] as const)(
  'the role %s may call exactly its methods, and none in another workspace',
  async (role, expected) => {
    const { token } = await server.api.as('someone', AccessRole[role]);
    expect(await admitted(token)).toEqual(expected);
    expect(await admitted(token, 'other')).toEqual([]);
  },
);

test('the operator may call every method, and a missing or wrong token none', async () => {
  expect(await admitted(server.token)).toEqual(
    names(READS, AUDITS, CONTRIBUTES, DECIDES, ADMINISTERS, OPERATES),
  );
  const { token } = await server.api.as('someone', AccessRole.ADMIN);
  for (const wrong of [undefined, 'nonsense', `${token}x`])
    expect(await admitted(wrong)).toEqual([]);
});

test('the same API answers JSON over HTTP', async () => {
  const headers = { authorization: `Bearer ${server.token}`, 'content-type': 'application/json' };
  const response = await fetch(`${server.url}/cadre.v1.WorkspaceService/ListSources`, {
    method: 'POST',
    headers,
    body: '{"workspace":"test"}',
  });
  expect(await response.json()).toMatchObject({
    sources: [{ name: 'app', role: 'SOURCE_ROLE_OTHER' }],
  });
});

test('health and reflection need no token', async () => {
  expect((await createClient(Health, transport).check({})).status).toBe(
    HealthCheckResponse_ServingStatus.SERVING,
  );
  async function* questions() {
    yield { messageRequest: { case: 'listServices', value: '' } } as const;
    yield {
      messageRequest: { case: 'fileContainingSymbol', value: 'cadre.v1.IssueService.GetIssue' },
    } as const;
    yield {
      messageRequest: { case: 'fileContainingSymbol', value: 'cadre.internal.v1.RouterService' },
    } as const;
  }
  const answers = [];
  for await (const { messageResponse } of createClient(
    ServerReflection,
    transport,
  ).serverReflectionInfo(questions()))
    answers.push(messageResponse);
  expect(answers.map((answer) => answer.case)).toEqual([
    'listServicesResponse',
    'fileDescriptorResponse',
    'errorResponse',
  ]);
  expect(answers[0]!.value).toMatchObject({
    service: [...SERVICES, Health, ServerReflection].map(({ typeName }) => ({ name: typeName })),
  });
});
