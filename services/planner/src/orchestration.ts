import {
  newest,
  type Performed,
  type PlannedIssue,
  type PlanTask,
  type RunSession,
  type Task,
  type Trade,
} from '@cadre/agents';
import { Bus } from '@cadre/bus';
import { Priority, ProjectorService, RunKind, Tier, valueOf } from '@cadre/contracts';
import {
  awaitsOrchestrator,
  claimOrchestration,
  EMPTY_DRAFT,
  finishOrchestration,
  planAggregate,
  type Draft,
  type Plan,
  type Reply,
  type Workspace,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { upToNow } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import { mapSources } from './source-maps.js';

const REMEMBERED_MESSAGES = 100;

/** The orchestrator's two runs: the plan and the report. Neither gets a checkout. */
@Injectable()
export class Orchestration implements Trade<Plan, Reply> {
  readonly aggregate = planAggregate;
  readonly isDue = awaitsOrchestrator;
  readonly claim = claimOrchestration;
  readonly finish = finishOrchestration;

  constructor(
    private readonly bus: Bus,
    private readonly log: EventLog,
    private readonly mirrors: Mirrors,
  ) {}

  owns(): boolean {
    return true;
  }

  async perform(plan: Plan, session: RunSession): Promise<Performed<Reply>> {
    const task: Task =
      session.run.kind === RunKind.PLAN
        ? await this.planTask(plan, session.workspace)
        : { kind: 'report', request: plan.request, facts: plan.facts };
    await using job = await session.openJob();
    const { ending } = await session.ask(task, job);
    if ('failure' in ending) return { ending: { kind: 'failed', cause: ending.failure } };
    const { outcome, summary, plan: proposal } = ending.report;
    if (outcome !== 'done' && outcome !== 'question')
      return { ending: { kind: 'failed', cause: `it reported ${outcome}: ${summary}` } };
    const issues = outcome === 'done' ? (proposal?.issues ?? []).map(draftOf) : [];
    return { ending: { kind: 'replied', summary, title: proposal?.title ?? '', issues } };
  }

  private async planTask(plan: Plan, workspace: Workspace): Promise<PlanTask> {
    const query = {
      workspace: plan.workspace,
      chat: plan.chat,
      last: REMEMBERED_MESSAGES,
      after: await upToNow(this.log),
    };
    const [{ messages }, sources] = await Promise.all([
      this.bus.call(ProjectorService.method.findMessages, query),
      mapSources(this.mirrors, workspace, plan.request),
    ]);
    const chat = newest(messages.filter((message) => message.plan !== plan.id));
    return {
      kind: 'plan',
      request: plan.request,
      chat,
      team: workspace.config.members,
      sources,
      feedback: [...plan.feedback],
    };
  }
}

function draftOf(issue: PlannedIssue): Draft {
  return {
    ...EMPTY_DRAFT,
    key: String(issue.key),
    title: issue.title,
    body: issue.body,
    source: issue.source ?? '',
    assignee: issue.assignee ?? '',
    labels: issue.labels ?? [],
    writePaths: issue.write_paths ?? [],
    check: issue.check ?? '',
    blockedBy: (issue.blocked_by ?? []).map(String),
    priority: valueOf(Priority, issue.priority ?? '') ?? Priority.NORMAL,
    tier: valueOf(Tier, issue.tier ?? '') ?? Tier.ECONOMY,
    backlog: issue.ready === false,
  };
}
