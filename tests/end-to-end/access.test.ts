import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DescMethod, DescService } from '@bufbuild/protobuf';
import * as contracts from '@cadre/contracts';
import { startOidcProvider, type OidcProvider } from '@cadre/testing';
import { Code, ConnectError, createClient, type Transport } from '@connectrpc/connect';
import { createGrpcTransport } from '@connectrpc/connect-node';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, TestClient } from '../support/client.js';
import { script } from '../support/scripts.js';
import { TestWorkspace, type Server } from '../support/workspace.js';

const { AccessRole, Health, HealthCheckResponse_ServingStatus, ServerReflection } = contracts;

const SERVICES = (Object.values(contracts) as Partial<DescService>[]).filter(
  (each): each is DescService => each.kind === 'service' && each.typeName!.startsWith('cadre.v1.'),
);
const METHODS = SERVICES.flatMap((service) => service.methods);

const OPEN = 'GetSignIn';
const OWN = `${OPEN} SignOut ListWorkspaces`;
const READS = `${OWN} GetWorkspace ListSources ListSessions GetDiary GetUsage ListChats GetChat GetPlan
  GetIssue ListIssues CountIssues GetInbox WatchEvents ListEvents WatchOutput ReadBlob Replay ReplayBoard
  FindCommit ListFailedDeliveries`;
const AUDITS = 'Export SignCheckpoint Verify';
const CONTRIBUTES =
  'Ask ArchiveChat CreateIssue StartIssue CancelIssue RetryIssue CommentOnIssue DropBlocker';
const DECIDES = 'AcceptPlan RefusePlan ApproveIssue RejectIssue UndoIssue';
const ADMINISTERS = `ApplyConfig SetPaused CreateToken ListTokens RevokeToken RemoveApprover Erase
  RetryDelivery DismissDelivery SendTestNotice`;
const OPERATES = 'CreateWorkspace UpdateWorkspace ArchiveWorkspace RebuildReadModel Backup';

const names = (...groups: string[]) => groups.flatMap((group) => group.split(/\s+/)).sort();

const ROLES = [
  ['VIEWER', names(READS)],
  ['AUDITOR', names(READS, AUDITS)],
  ['CONTRIBUTOR', names(READS, CONTRIBUTES)],
  ['APPROVER', names(READS, CONTRIBUTES, DECIDES)],
  ['ADMIN', names(READS, AUDITS, CONTRIBUTES, DECIDES, ADMINISTERS)],
] as const;

const workspace = new TestWorkspace();
let provider: OidcProvider;
let server: Server;
let transport: Transport;

beforeAll(async () => {
  provider = await startOidcProvider();
  Object.assign(workspace.env, provider.variables);
  const sources = { app: { repo: workspace.repository('app').path } };
  workspace.configure({
    sources,
    autonomy: 'high',
    sandbox: 'none',
    approvers: ['group:platform'],
    access: Object.fromEntries(ROLES.map(([role]) => [`group:${role}`, role.toLowerCase()])),
  });
  server = await workspace.up();
  transport = createGrpcTransport({ baseUrl: `http://${server.grpc}` });
  const { config } = await server.api.workspaces.getWorkspace({});
  await new TestClient(server.grpc, server.token, 'other').workspaces.applyConfig({
    config: { ...config!, access: {} },
  });
});

afterAll(async () => {
  await Promise.all([server.stop(), provider.stop()]);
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
  const results = await Promise.all(METHODS.map((method) => isAdmitted(method, token, name)));
  return METHODS.filter((_, index) => results[index])
    .map((method) => method.name)
    .sort();
}

test.each(ROLES)(
  'a token with the role %s may call exactly its methods, and none in another workspace',
  async (role, expected) => {
    const { token } = await server.api.as('someone', AccessRole[role]);
    expect(await admitted(token)).toEqual(expected);
    expect(await admitted(token, 'other')).toEqual(names(OWN));
  },
);

test.each(ROLES)('so may a person whose group has the role %s', async (role, expected) => {
  const token = await provider.idToken('dana', { groups: [role] });
  expect(await admitted(token)).toEqual(expected);
  expect(await admitted(token, 'other')).toEqual(names(OWN));
});

test("the operator's name gives a person nothing, nor does the shared log open to an admin", async () => {
  expect(await admitted(await provider.idToken('x', { email: 'owner' }))).toEqual(names(OWN));
  const person = await provider.idToken('dana', { groups: ['admin'] });
  for (const token of [person, (await server.api.as('someone', AccessRole.ADMIN)).token])
    expect(await admitted(token, '_')).toEqual(names(OWN));
});

test('each method has a rule here, and the operator may call them all', async () => {
  const all = names(READS, AUDITS, CONTRIBUTES, DECIDES, ADMINISTERS, OPERATES);
  expect(METHODS.map(({ name }) => name).sort()).toEqual(all);
  expect(await admitted(server.token, 'other')).toEqual(all);
});

test('a missing, wrong, revoked or expired token may only ask how to sign in', async () => {
  const made = (seconds: bigint) =>
    server.api.workspaces.createToken({
      user: 'ci',
      role: AccessRole.ADMIN,
      expiry: { case: 'lifetime', value: { seconds } },
    });
  const [good, revoked, expiring] = await Promise.all([made(600n), made(600n), made(1n)]);
  await server.api.workspaces.revokeToken({ id: revoked.id });
  const soonOver = new TestClient(server.grpc, expiring.token, 'test');
  await eventually(() => expect(soonOver.workspaces.getWorkspace({})).rejects.toThrow('expired'));
  for (const wrong of [undefined, 'nonsense', `${good.token}x`, revoked.token, expiring.token])
    expect(await admitted(wrong)).toEqual([OPEN]);
});

test("a live run's token opens nothing, and a person's groups decide at the gate and are recorded", async () => {
  const file = join(workspace.root, 'run-token');
  const body = script({
    data: file,
    execute: async ({ data, write, until }) => {
      write(data, process.env.CADRE_MCP_TOKEN!);
      await until('tried');
      write('hello.txt', 'hello\n');
    },
  });
  const id = await server.api.create('Greet', body);
  const token = await eventually(() => /^\w{64}$/.exec(readFileSync(file, 'utf8'))![0]);
  expect(await admitted(token)).toEqual([OPEN]);
  workspace.signal('tried');

  await server.api.atGate(id);
  const person = async (name: string, ...groups: string[]) =>
    new TestClient(server.grpc, await provider.idToken(name, { groups }), 'test');
  await expect((await person('eli', 'approver')).approve(id)).rejects.toThrow('eli@example.com');
  await (await person('dana', 'approver', 'Platform')).approve(id);
  expect((await server.api.until(id, 'done')).decisions).toMatchObject([
    { by: 'user:dana@example.com', groups: ['approver', 'platform'] },
  ]);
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

test('health and reflection need no token, and no service is served that is not tried here', async () => {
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
  const { service: served } = answers[0]!.value as contracts.ListServiceResponse;
  expect(served.map(({ name }) => name).sort()).toEqual(
    [...SERVICES, Health, ServerReflection].map(({ typeName }) => typeName).sort(),
  );
});
