import type { MessageInitShape } from '@bufbuild/protobuf';
import {
  ChatService,
  IssueService,
  LogService,
  MessageKind,
  nameOf,
  NotificationService,
  Reason,
  RunKind,
  RunOutcome,
  Status,
  WorkspaceService,
  type AccessRole,
  type Issue,
  type IssueDraftSchema,
} from '@cadre/contracts';
import { createClient, type Interceptor } from '@connectrpc/connect';
import { createGrpcTransport } from '@connectrpc/connect-node';
import pRetry, { AbortError } from 'p-retry';

type Draft = Exclude<MessageInitShape<typeof IssueDraftSchema>, { $typeName: string }>;

/** One user's view of one workspace through the gRPC API, where the CLI would only add time. */
export class TestClient {
  readonly issues;
  readonly chats;
  readonly workspaces;
  readonly log;
  readonly notifications;

  constructor(
    private readonly grpc: string,
    readonly token: string,
    readonly workspace: string,
  ) {
    const identify: Interceptor = (next) => (request) => {
      request.header.set('authorization', `Bearer ${token}`);
      if (!request.stream) Object.assign(request.message, { workspace });
      return next(request);
    };
    const transport = createGrpcTransport({ baseUrl: `http://${grpc}`, interceptors: [identify] });
    this.issues = createClient(IssueService, transport);
    this.chats = createClient(ChatService, transport);
    this.workspaces = createClient(WorkspaceService, transport);
    this.log = createClient(LogService, transport);
    this.notifications = createClient(NotificationService, transport);
  }

  /** The same workspace, with a new token for another user. */
  async as(user: string, role: AccessRole, ...groups: string[]) {
    const { token } = await this.workspaces.createToken({ user, role, groups });
    return new TestClient(this.grpc, token, this.workspace);
  }

  async create(title: string, body: string, draft: Draft = {}) {
    return (await this.issues.createIssue({ draft: { ...draft, title, body } })).issue!.id;
  }

  async show(id: string) {
    return (await this.issues.getIssue({ id })).issue!;
  }

  /** The issue, once it stands so: `blocked rejected`, say, or `done`. */
  until(id: string, wanted: string) {
    return eventually(async () => {
      const issue = await this.show(id);
      if (standingOf(issue) === wanted) return issue;
      const why = `${id} is ${standingOf(issue)}, not ${wanted}: ${issue.waiting?.detail ?? ''}`;
      throw issue.status === Status.DONE ? new AbortError(why) : new Error(why);
    });
  }

  /** The issue, once it waits for a person at the gate. */
  atGate(id: string) {
    return eventually(async () => {
      const issue = await this.show(id);
      if (issue.waiting?.reason === Reason.APPROVAL && issue.waiting.needsPerson) return issue;
      throw new Error(`${id} is ${standingOf(issue)}, not at the gate`);
    });
  }

  async approve(id: string) {
    const digest = (await this.show(id)).change?.digest;
    return (await this.issues.approveIssue({ id, digest })).issue!;
  }

  async reject(id: string, reason: string) {
    const digest = (await this.show(id)).change?.digest;
    return (await this.issues.rejectIssue({ id, digest, reason })).issue!;
  }

  /** Sends a request, and gives its issues once they are filed. */
  async plan(text: string) {
    const { chat, plan: id } = await this.chats.ask({ text });
    return eventually(async () => {
      const { children } = (await this.chats.getPlan({ id })).plan!;
      if (children.length === 0) throw new Error(`${id} has no issues`);
      await Promise.all(children.map((child) => this.show(child)));
      return { chat, epic: id, children: children as [string, string, string, ...string[]] };
    });
  }

  async messages(chat: string, kind: MessageKind) {
    const { messages } = await this.chats.getChat({ id: chat });
    return messages.filter((message) => message.kind === kind).map(({ text }) => text);
  }

  /** The chat's messages of a kind, once one of them holds the text. */
  told(chat: string, kind: MessageKind, text = '') {
    return eventually(async () => {
      const texts = await this.messages(chat, kind);
      if (texts.some((each) => each.includes(text))) return texts;
      throw new Error(`no ${nameOf(MessageKind, kind)} says "${text}": ${texts.join('\n')}`);
    });
  }
}

/** Tries until it no longer throws. */
export function eventually<Result>(attempt: () => Result | Promise<Result>): Promise<Result> {
  return pRetry(attempt, { retries: Infinity, factor: 1, minTimeout: 100, maxRetryTime: 180_000 });
}

export function standingOf({ status, waiting }: Issue) {
  return [nameOf(Status, status), ...(waiting ? [nameOf(Reason, waiting.reason)] : [])].join(' ');
}

/** `execute dev done`, and so on. */
export function runsOf({ runs }: Issue) {
  return runs.map(
    ({ kind, member, outcome }) =>
      `${nameOf(RunKind, kind)} ${member} ${outcome ? nameOf(RunOutcome, outcome) : 'live'}`,
  );
}
