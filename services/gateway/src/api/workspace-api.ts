import { create, equals } from '@bufbuild/protobuf';
import { timestampMs } from '@bufbuild/protobuf/wkt';
import { Bus } from '@cadre/bus';
import {
  AccessRole,
  ProjectorService,
  RouterService,
  WorkspaceConfiguredSchema,
  type ApplyConfigRequest,
  type CreateTokenRequest,
  type Fact,
  type FindDiaryRequest,
  type GetDiaryRequest,
  type GetUsageRequest,
  type GetWorkspaceRequest,
  type ListSessionsRequest,
  type ListSourcesRequest,
  type Plain,
  type RevokeTokenRequest,
  type SetPausedRequest,
  type WorkspaceService,
} from '@cadre/contracts';
import {
  canonicalUser,
  configProblems,
  Refusal,
  sessionAggregate,
  setPaused,
  sourcesOf,
  staffing,
  tokenAggregate,
  workspaceAggregate,
  workspaceRef,
} from '@cadre/domain';
import { EventLog, sessionRef } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { sessionView } from '@cadre/read-model';
import { Injectable } from '@nestjs/common';
import { newSecret } from '../authenticator.js';
import type { Admitted, Api, Reply } from './api.js';

type Service = typeof WorkspaceService;

/** Connecting to a source may mean cloning it. */
const INSPECTION_MS = 30 * 60_000;

@Injectable()
export class WorkspaceApi implements Api<Service> {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
  ) {}

  async applyConfig(
    { workspace, config }: ApplyConfigRequest,
    call: Admitted,
  ): Reply<Service, 'applyConfig'> {
    if (!config) throw new Refusal('invalid', 'the request holds no config');
    const [problem] = configProblems(config);
    if (problem) throw new Refusal('invalid', `${problem.path.join('.')}: ${problem.message}`);
    const { findings } = await this.bus.call(
      RouterService.method.inspectSources,
      { sources: config.sources },
      INSPECTION_MS,
    );
    const value = create(WorkspaceConfiguredSchema, { config, findings });
    let changed = false;
    const { configVersion } = await this.log.ensure(
      workspaceAggregate,
      workspaceRef(workspace),
      call,
      (current) => {
        changed = !equals(
          WorkspaceConfiguredSchema,
          value,
          create(WorkspaceConfiguredSchema, {
            config: current.config,
            findings: [...current.findings],
          }),
        );
        return changed ? [{ case: 'workspaceConfigured', value }] : [];
      },
    );
    return { configVersion, changed };
  }

  async getWorkspace(
    { workspace }: GetWorkspaceRequest,
    { user, role }: Admitted,
  ): Reply<Service, 'getWorkspace'> {
    const { config, configVersion, paused } = await this.log.workspace(workspace);
    return { config, configVersion, paused, user, role };
  }

  async listSources(request: ListSourcesRequest): Reply<Service, 'listSources'> {
    const workspace = await this.log.workspace(request.workspace);
    return {
      sources: sourcesOf(workspace).map(({ name, repo, branch, role, evidence }) => ({
        name,
        repo,
        branch,
        role,
        evidence,
        ...staffing(role, workspace.config.members),
      })),
    };
  }

  async listSessions({ workspace }: ListSessionsRequest): Reply<Service, 'listSessions'> {
    const { members } = (await this.log.workspace(workspace)).config;
    const sessions = members.map(async ({ id }) =>
      sessionView(id, await this.log.find(sessionAggregate, sessionRef(workspace, id))),
    );
    return { sessions: await Promise.all(sessions) };
  }

  async getDiary(request: GetDiaryRequest): Reply<Service, 'getDiary'> {
    const { entries } = await this.bus.call(
      ProjectorService.method.findDiary,
      await this.spanOf(request),
    );
    return { entries };
  }

  async getUsage(request: GetUsageRequest): Reply<Service, 'getUsage'> {
    return (
      (await this.bus.call(ProjectorService.method.sumUsage, await this.spanOf(request))).usage ??
      {}
    );
  }

  async setPaused(
    { workspace, paused }: SetPausedRequest,
    call: Admitted,
  ): Reply<Service, 'setPaused'> {
    await this.log.change(workspaceAggregate, workspaceRef(workspace), call, (current) =>
      setPaused(current, paused),
    );
    return {};
  }

  async createToken(
    { workspace, user, role, groups }: CreateTokenRequest,
    call: Admitted,
  ): Reply<Service, 'createToken'> {
    if (role === AccessRole.UNSPECIFIED || !(role in AccessRole))
      throw new Refusal('invalid', 'a token needs a role');
    await this.log.workspace(workspace);
    const { secretHash, tokenFor } = newSecret();
    const created: Fact = {
      case: 'tokenCreated',
      value: { user: canonicalUser(user), role, groups: groups.map(canonicalUser), secretHash },
    };
    const token = await this.log.begin(tokenAggregate, { workspace, prefix: 't' }, call, () => [
      created,
    ]);
    return { id: token.id, token: tokenFor(token) };
  }

  async revokeToken(request: RevokeTokenRequest, call: Admitted): Reply<Service, 'revokeToken'> {
    await this.log.change(tokenAggregate, request, call, ({ revoked }) =>
      revoked ? [] : [{ case: 'tokenRevoked', value: {} }],
    );
    return {};
  }

  private async spanOf({
    workspace,
    since,
    until,
  }: GetDiaryRequest | GetUsageRequest): Promise<Plain<FindDiaryRequest>> {
    await this.log.workspace(workspace);
    return {
      workspace,
      after: await upToNow(this.log),
      sinceMs: since ? timestampMs(since) : 0,
      untilMs: until ? timestampMs(until) : Number.MAX_SAFE_INTEGER,
    };
  }
}
