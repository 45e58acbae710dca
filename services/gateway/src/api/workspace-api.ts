import { create, equals } from '@bufbuild/protobuf';
import { timestampMs } from '@bufbuild/protobuf/wkt';
import { Bus } from '@cadre/bus';
import {
  ConfigSchema,
  ProjectorService,
  RouterService,
  WorkspaceConfiguredSchema,
  type ApplyConfigRequest,
  type CreateTokenRequest,
  type GetDiaryRequest,
  type GetUsageRequest,
  type GetWorkspaceRequest,
  type ListSessionsRequest,
  type ListSourcesRequest,
  type ListTokensRequest,
  type RevokeTokenRequest,
  type SetPausedRequest,
  type WorkspaceService,
} from '@cadre/contracts';
import {
  appliedConfig,
  configProblems,
  enforceTerms,
  Refusal,
  requireWithinGrants,
  revokeToken,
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
import { sessionView } from '@cadre/views';
import { Injectable } from '@nestjs/common';
import { Tokens } from '../tokens.js';
import type { Admitted, Api, Reply } from './api.js';

type Service = typeof WorkspaceService;

interface Span {
  workspace: string;
  after: bigint;
  sinceMs: number;
  untilMs: number;
}

/** Connecting to a source may mean cloning it. */
const INSPECTION_MS = 30 * 60_000;

@Injectable()
export class WorkspaceApi implements Api<Service> {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly tokens: Tokens,
  ) {}

  async applyConfig(
    { workspace, config }: ApplyConfigRequest,
    call: Admitted,
  ): Reply<Service, 'applyConfig'> {
    if (!config) throw new Refusal('invalid', 'the request holds no config');
    const [problem] = configProblems(config);
    if (problem) throw new Refusal('invalid', `${problem.path.join('.')}: ${problem.message}`);
    const ref = workspaceRef(workspace);
    const byOperator = call.identity.kind === 'operator';
    const before = await this.log.find(workspaceAggregate, ref);
    // `cadre up` applies its config as it starts, and must start for a grant to be given back.
    if (
      byOperator &&
      before?.withheld &&
      equals(ConfigSchema, config, create(ConfigSchema, before.withheld))
    )
      return { configVersion: before.configVersion, changed: false };
    // Inspecting a source already connects to it.
    if (before) enforceTerms(before, config, byOperator);
    const { findings } = await this.bus.call(
      RouterService.method.inspectSources,
      { sources: config.sources, hosts: config.hosts },
      { timeoutMs: INSPECTION_MS },
    );
    const value = create(WorkspaceConfiguredSchema, { config, findings });
    let changed = false;
    const { configVersion } = await this.log.ensure(workspaceAggregate, ref, call, (current) => {
      enforceTerms(current, config, byOperator);
      changed = !equals(
        WorkspaceConfiguredSchema,
        value,
        create(WorkspaceConfiguredSchema, {
          config: appliedConfig(current),
          findings: [...current.findings],
        }),
      );
      return changed ? [{ case: 'workspaceConfigured', value }] : [];
    });
    return { configVersion, changed };
  }

  async getWorkspace(
    { workspace }: GetWorkspaceRequest,
    { user, role, groups }: Admitted,
  ): Reply<Service, 'getWorkspace'> {
    const { config, configVersion, paused, archived } = await this.log.workspace(workspace);
    return { config, configVersion, paused, archived, user, role, groups: [...groups] };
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
    const { pageSize, pageToken } = request;
    const { entries, nextPageToken } = await this.bus.call(ProjectorService.method.findDiary, {
      ...(await this.spanOf(request)),
      pageSize,
      pageToken,
    });
    return { entries, nextPageToken };
  }

  async getUsage(request: GetUsageRequest): Reply<Service, 'getUsage'> {
    const { usage } = await this.bus.call(ProjectorService.method.sumUsage, {
      ...(await this.spanOf(request)),
      utcOffsetMinutes: request.utcOffsetMinutes,
      mostEpics: request.mostEpics,
    });
    return usage ?? {};
  }

  async setPaused(
    { workspace, paused }: SetPausedRequest,
    call: Admitted,
  ): Reply<Service, 'setPaused'> {
    await this.log.change(workspaceAggregate, workspaceRef(workspace), call, (current) => {
      if (!paused) requireWithinGrants(current);
      return setPaused(current, paused);
    });
    return {};
  }

  createToken(request: CreateTokenRequest, call: Admitted): Reply<Service, 'createToken'> {
    return this.tokens.create(request, call);
  }

  listTokens(request: ListTokensRequest): Reply<Service, 'listTokens'> {
    return this.tokens.list(request);
  }

  async revokeToken(request: RevokeTokenRequest, call: Admitted): Reply<Service, 'revokeToken'> {
    await this.log.change(tokenAggregate, request, call, revokeToken);
    return {};
  }

  private async spanOf({
    workspace,
    since,
    until,
  }: GetDiaryRequest | GetUsageRequest): Promise<Span> {
    await this.log.workspace(workspace);
    return {
      workspace,
      after: await upToNow(this.log),
      sinceMs: since ? timestampMs(since) : 0,
      untilMs: until ? timestampMs(until) : Number.MAX_SAFE_INTEGER,
    };
  }
}
