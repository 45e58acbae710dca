import { readThrough } from '@cadre/audit';
import { Bus } from '@cadre/bus';
import {
  AccessRole,
  ProjectorService,
  Status,
  type AccountService,
  type ArchiveWorkspaceRequest,
  type CreateWorkspaceRequest,
  type Plain,
  type UpdateWorkspaceRequest,
  type WorkspaceSummary,
} from '@cadre/contracts';
import {
  archiveWorkspace,
  createWorkspace,
  enforceWorkspaceName,
  listed,
  Refusal,
  revokeToken,
  rolesIn,
  tokenAggregate,
  updateWorkspace,
  withdrawnFrom,
  workspaceAggregate,
  workspaceRef,
  type Workspace,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import { IdentityProvider } from '../sign-in/identity-provider.js';
import type { Admitted, Api, Reply } from './api.js';

type Service = typeof AccountService;

/** These can hold a lease, which another workspace may be waiting for. */
const UNDER_WAY = [Status.TODO, Status.IN_PROGRESS, Status.IN_REVIEW];

@Injectable()
export class AccountApi implements Api<Service> {
  private readonly names = new Set<string>();
  private namesReadTo = 0;

  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly provider: IdentityProvider,
  ) {}

  async getSignIn(): Reply<Service, 'getSignIn'> {
    if (!this.provider.settings) return { oidc: false };
    const { issuer, cliClientId, scopes } = await this.provider.discover();
    return { oidc: true, issuer, clientId: cliClientId, scopes };
  }

  async signOut(_: unknown, call: Admitted): Reply<Service, 'signOut'> {
    const session = call.identity.kind === 'person' && call.identity.session;
    if (session) await this.log.change(tokenAggregate, session, call, revokeToken);
    return {};
  }

  async listWorkspaces(_: unknown, { identity }: Admitted): Reply<Service, 'listWorkspaces'> {
    const names = identity.kind === 'token' ? [identity.workspace] : await this.allNames();
    const all = await Promise.all(names.map((name) => this.log.workspace(name)));
    return {
      workspaces: all.flatMap((each) => {
        const [role] = rolesIn(identity, each.workspace, each.config.access);
        return role ? [summaryOf(each, role)] : [];
      }),
      user: identity.user,
      groups: [...identity.groups],
      operator: identity.kind === 'operator',
    };
  }

  async createWorkspace(
    request: CreateWorkspaceRequest,
    call: Admitted,
  ): Reply<Service, 'createWorkspace'> {
    enforceWorkspaceName(request.workspace);
    const ref = workspaceRef(request.workspace);
    const created = await this.log.ensure(workspaceAggregate, ref, call, (blank) =>
      createWorkspace(blank, request),
    );
    return { workspace: summaryOf(created) };
  }

  async updateWorkspace(
    request: UpdateWorkspaceRequest,
    call: Admitted,
  ): Reply<Service, 'updateWorkspace'> {
    const ref = workspaceRef(request.workspace);
    const updated = await this.log.change(workspaceAggregate, ref, call, (current) =>
      updateWorkspace(current, request),
    );
    return { workspace: summaryOf(updated) };
  }

  async archiveWorkspace(
    { workspace, undo }: ArchiveWorkspaceRequest,
    call: Admitted,
  ): Reply<Service, 'archiveWorkspace'> {
    if (!undo) await this.requireIdle(workspace);
    const ref = workspaceRef(workspace);
    const archived = await this.log.change(workspaceAggregate, ref, call, (current) =>
      archiveWorkspace(current, undo),
    );
    return { workspace: summaryOf(archived) };
  }

  private async requireIdle(workspace: string): Promise<void> {
    await this.log.workspace(workspace);
    const { issues } = await this.bus.call(ProjectorService.method.findIssues, {
      workspace,
      statuses: UNDER_WAY,
      pageSize: 10,
      after: await upToNow(this.log),
    });
    if (issues.length > 0)
      throw new Refusal(
        'wrong_state',
        `${workspace} has issues under way, such as ${listed(issues.map(({ id }) => id))}; finish or cancel them first`,
      );
  }

  /** No workspace is ever removed, so each call reads on from where the last one ended. */
  private async allNames(): Promise<string[]> {
    const { store } = this.log;
    const { position: head } = await store.head();
    const scope = { kind: workspaceAggregate.kind };
    for await (const batch of readThrough(store, scope, this.namesReadTo, head)) {
      for (const { commit, position } of batch) {
        this.names.add(commit.workspace);
        this.namesReadTo = Math.max(this.namesReadTo, position);
      }
    }
    return [...this.names].sort();
  }
}

function summaryOf(workspace: Workspace, role = AccessRole.ADMIN): Plain<WorkspaceSummary> {
  const { workspace: name, archived, paused, configVersion, grants, maxRuns } = workspace;
  return {
    name,
    role,
    archived,
    paused,
    configVersion,
    grants,
    maxRuns,
    withdrawn: withdrawnFrom(workspace),
  };
}
