import { type Client, createClient } from '@connectrpc/connect';
import {
  AccountService,
  AuditService,
  ChatService,
  IssueService,
  LogService,
  NotificationService,
  WorkspaceService,
  type Issue,
  type Plan,
} from '@cadre/contracts';
import { issueOf, planOf } from './replies.js';
import { type CallSettings, cadreTransport } from './transport.js';

/** The public API, for one workspace. The transport fills in `workspace` and `idempotencyKey`. */
export class Api {
  readonly issues: Client<typeof IssueService>;
  readonly chats: Client<typeof ChatService>;
  readonly workspaces: Client<typeof WorkspaceService>;
  readonly log: Client<typeof LogService>;
  readonly audit: Client<typeof AuditService>;
  readonly accounts: Client<typeof AccountService>;
  readonly notifications: Client<typeof NotificationService>;

  constructor(settings: CallSettings) {
    const transport = cadreTransport(settings);
    this.issues = createClient(IssueService, transport);
    this.chats = createClient(ChatService, transport);
    this.workspaces = createClient(WorkspaceService, transport);
    this.log = createClient(LogService, transport);
    this.audit = createClient(AuditService, transport);
    this.accounts = createClient(AccountService, transport);
    this.notifications = createClient(NotificationService, transport);
  }

  issue(id: string): Promise<Issue> {
    return issueOf(this.issues.getIssue({ id }));
  }

  plan(id: string): Promise<Plan> {
    return planOf(this.chats.getPlan({ id }));
  }

  /** Empty for an empty hash, which is how a message says that it has no blob. */
  async blob(hash: string): Promise<Buffer> {
    const parts: Uint8Array[] = [];
    if (hash) for await (const { data } of this.log.readBlob({ hash })) parts.push(data);
    return Buffer.concat(parts);
  }
}
