import { create } from '@bufbuild/protobuf';
import { Bus } from '@cadre/bus';
import {
  PlanStage,
  Reason,
  RouterService,
  WaitingSchema,
  type Issue as IssueView,
  type Plan as PlanView,
} from '@cadre/contracts';
import {
  asChild,
  cancel,
  childIds,
  isPlanId,
  issueAggregate,
  isTerminal,
  leaseObstacles,
  mayCancel,
  memberWithId,
  nextCommand,
  pauseOf,
  planAggregate,
  repositoryAggregate,
  sourceNamed,
  usageOf,
  waitsFor,
  type Issue,
  type Plan,
  type Ref,
} from '@cadre/domain';
import { EventLog, repositoryRef } from '@cadre/event-log';
import { awaitsRun } from '@cadre/read-model';
import { epicView, issueView, planView } from '@cadre/views';
import { Injectable } from '@nestjs/common';
import type { Admitted, Answering } from './api/api.js';

/** Issues and plans as they stand now, read from the log itself. */
@Injectable()
export class Board {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
  ) {}

  /** Lets the caller's next query show what follows from its command. The router gets there anyway. */
  async routeNow({ workspace, id }: Ref, { origin, signal }: Answering): Promise<void> {
    await this.bus
      .call(RouterService.method.routeIssue, { workspace, id, origin }, { signal })
      .catch(() => undefined);
  }

  /** What the orchestrator's delegates filed before there was a plan ends with the request. */
  async cancelErrands({ workspace, id, stage, adopted }: Plan, call: Admitted): Promise<void> {
    for (const { issue } of stage === PlanStage.REFUSED ? adopted : []) {
      await this.log.change(issueAggregate, { workspace, id: issue }, call, (errand) =>
        mayCancel(errand) ? cancel(errand, call.actor, `its request ${id} was refused`) : [],
      );
    }
  }

  async issue(ref: Ref): Promise<IssueView> {
    const view = isPlanId(ref.id)
      ? await this.epic(ref)
      : issueView(await this.log.load(issueAggregate, ref));
    await this.explain(ref.workspace, [view]);
    return view;
  }

  async plan(ref: Ref): Promise<PlanView> {
    const plan = await this.log.load(planAggregate, ref);
    const view = planView(plan, (await this.childrenOf(plan)).map(asChild));
    if (plan.stage !== PlanStage.PLANNING || plan.live) return view;
    // The orchestrator's delegates may have filed issues that wait for a person before there is a plan.
    const errands = await Promise.all(
      plan.adopted.map(({ issue }) => this.log.load(issueAggregate, { ...ref, id: issue })),
    );
    return {
      ...view,
      needsPerson: errands.some((errand) => errand.waiting?.needsPerson && !isTerminal(errand)),
    };
  }

  /** An issue of a plan that has just been accepted may not be filed yet. */
  async childrenOf(plan: Plan): Promise<Issue[]> {
    const { workspace, updatedAt } = plan;
    return Promise.all(
      childIds(plan).map(
        async (id) =>
          (await this.log.find(issueAggregate, { workspace, id })) ??
          issueAggregate.initial({ workspace, id, version: 0, updatedAt }),
      ),
    );
  }

  /** Adds what an issue cannot know of itself: that its workspace or runtime is paused, and who has the lease. */
  async explain(name: string, views: readonly IssueView[]): Promise<void> {
    const queued = views.filter((view) => waitsFor(view, Reason.LEASE) || awaitsRun(view));
    if (queued.length === 0) return;
    const workspace = await this.log.workspace(name);
    for (const view of queued.filter(awaitsRun)) {
      const pause = pauseOf(
        workspace,
        memberWithId(workspace, view.actor)?.runtime ?? '',
        this.log.now(),
      );
      if (workspace.paused)
        view.waiting = create(WaitingSchema, { reason: Reason.PAUSED, needsPerson: true });
      else if (pause)
        view.waiting = create(WaitingSchema, {
          reason: Reason.RATE_LIMITED,
          on: [pause.runtime],
          detail: pause.cause,
        });
      view.next = nextCommand(view.id, view);
    }
    const waiters = queued.filter((view) => waitsFor(view, Reason.LEASE));
    for (const source of new Set(waiters.map((view) => view.source))) {
      const repository = await this.log.find(
        repositoryAggregate,
        repositoryRef(sourceNamed(workspace, source)?.identity ?? source),
      );
      for (const { id, waiting } of waiters.filter((view) => view.source === source)) {
        if (repository && waiting) waiting.on = leaseObstacles(repository, { workspace: name, id });
      }
    }
  }

  private async epic(ref: Ref): Promise<IssueView> {
    const plan = await this.log.load(planAggregate, ref);
    const children = await this.childrenOf(plan);
    const { usage, ...view } = epicView(plan, children.map(asChild));
    return {
      ...view,
      usage: usage && { ...usage, ...usageOf([plan, ...children].flatMap(({ runs }) => runs)) },
    };
  }
}
