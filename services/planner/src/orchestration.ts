import {
  BoardTools,
  delegatedIn,
  delegationFactsFor,
  draftOf,
  newest,
  type Performed,
  type PlanTask,
  type Report,
  type ReportTask,
  type RunSession,
  type Task,
  type Trade,
} from '@cadre/agents';
import { Bus } from '@cadre/bus';
import { ProjectorService, RunKind, Status } from '@cadre/contracts';
import {
  anchorOfPlan,
  awaitsOrchestrator,
  childrenOf,
  chooseSource,
  claimOrchestration,
  finishOrchestration,
  isForge,
  planAggregate,
  requireSource,
  type Orchestrated,
  type Plan,
  type Workspace,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { upToNow } from '@cadre/platform';
import type { CheckoutSpec } from '@cadre/sandbox';
import { Injectable } from '@nestjs/common';
import { GroundworkGuard } from './groundwork-guard.js';
import { mapSources } from './source-maps.js';
import { SteeringTools } from './steering-tools.js';

const REMEMBERED_MESSAGES = 100;

/** The orchestrator's two runs: the plan and the report. */
@Injectable()
export class Orchestration implements Trade<Plan, Orchestrated> {
  readonly aggregate = planAggregate;
  readonly isDue = awaitsOrchestrator;
  readonly claim = claimOrchestration;
  readonly finish = finishOrchestration;

  constructor(
    private readonly bus: Bus,
    private readonly log: EventLog,
    private readonly mirrors: Mirrors,
    private readonly board: BoardTools,
    private readonly steering: SteeringTools,
  ) {}

  owns(): boolean {
    return true;
  }

  chatOf(plan: Plan): string {
    return plan.chat;
  }

  async perform(plan: Plan, session: RunSession): Promise<Performed<Orchestrated>> {
    const { workspace, run } = session;
    const planning = run.kind === RunKind.PLAN;
    const task: Task = {
      ...(planning ? await this.planTask(plan, workspace) : reportTask(plan)),
      ...delegationFactsFor(run.member, plan.delegation),
    };
    const guard = new GroundworkGuard(this.log, plan, session);
    await guard.refresh();
    const checkout =
      guard.refusing || isForge(workspace, run.runtime)
        ? undefined
        : await this.checkoutFor(plan, workspace);
    await using job = await session.openJob(checkout);
    const tools = [
      ...this.board.reading(session),
      ...this.steering.of(plan, session),
      ...(planning ? [] : [this.board.filing(session, anchorOfPlan(plan, workspace))]),
    ];
    const said = await session.ask({
      task,
      job,
      tools,
      guard,
      hasCheckout: checkout !== undefined,
    });
    return { ending: 'cause' in said ? said : await this.endingOf(said, plan) };
  }

  private async endingOf(report: Report, plan: Plan): Promise<Performed<Orchestrated>['ending']> {
    const { outcome, summary, plan: proposal } = report;
    if (outcome === 'delegated') return delegatedIn(report, this.log, plan);
    if (outcome !== 'done' && outcome !== 'question')
      return { kind: 'failed', cause: `it reported ${outcome}: ${summary}` };
    return {
      kind: 'replied',
      summary,
      title: proposal?.title ?? '',
      issues: outcome === 'done' ? (proposal?.issues ?? []).map(draftOf) : [],
      isQuestion: outcome === 'question',
    };
  }

  /** Until it has handed out work, the orchestrator may look at the source that the request is about. */
  private async checkoutFor(
    { request }: Plan,
    workspace: Workspace,
  ): Promise<CheckoutSpec | undefined> {
    try {
      const source = requireSource(
        workspace,
        chooseSource(
          { source: '', title: request.slice(0, 2_000), labels: [] },
          workspace.config.sources,
        ).name,
      );
      const mirror = await this.mirrors.open(source);
      return { source, mirror, commit: await mirror.tip() };
    } catch {
      // The source's map says why it cannot be read.
      return undefined;
    }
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

function reportTask(plan: Plan): ReportTask {
  const undone = childrenOf(plan).filter(({ status }) => status !== Status.DONE);
  const { request, facts } = plan;
  return { kind: 'report', request, facts, undone: undone.map(({ issue }) => issue) };
}
