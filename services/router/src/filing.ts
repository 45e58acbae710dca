import {
  adopt,
  BY_A_PERSON,
  cancel,
  chatAggregate,
  fileAction,
  fileIssue,
  filingsOf,
  heldForPlan,
  isPlanId,
  ISSUE_PREFIX,
  issueAggregate,
  markHandedOut,
  markRouted,
  mayCancel,
  planAggregate,
  Refusal,
  settleDraft,
  type Draft,
  type Filing as IssueFiling,
  type Issue,
  type Ref,
} from '@cadre/domain';
import { EventLog, KeyedQueue, sha256, type Cause } from '@cadre/event-log';
import type { Call } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import { Routing } from './routing.js';
import { Workloads } from './workloads.js';

/** Files the issues that users and plans ask for. */
@Injectable()
export class Filing {
  private readonly plans = new KeyedQueue();

  constructor(
    private readonly log: EventLog,
    private readonly workloads: Workloads,
    private readonly routing: Routing,
  ) {}

  async file(name: string, asked: Draft, call: Call): Promise<Issue> {
    const workspace = await this.log.workspace(name);
    const draft = settleDraft(asked, workspace);
    for (const id of draft.blockedBy) {
      if (isPlanId(id))
        throw new Refusal('invalid', `${id} is an epic: name its issues as the blockers`);
      await this.log.load(issueAggregate, { workspace: name, id });
    }
    const workload = await this.workloads.forChoosing(draft, workspace);
    const filing = { ...BY_A_PERSON, draft, reporter: call.actor, requesters: [call.user] };
    return this.log.begin(
      issueAggregate,
      { workspace: name, prefix: ISSUE_PREFIX },
      call,
      (issue) => fileIssue(issue, filing, workspace, workload),
    );
  }

  /** Files what a member asked for, and makes it a child of the work that it belongs to. */
  async fileErrand(name: string, id: string, asked: IssueFiling, cause: Cause): Promise<void> {
    const workspace = await this.log.workspace(name);
    const at = (each: string): Ref => ({ workspace: name, id: each });
    const filing = heldForPlan(
      asked,
      await this.log.find(planAggregate, at(asked.plan)),
      workspace,
    );
    const workload = filing.action ? {} : await this.workloads.forChoosing(filing.draft, workspace);
    await this.log.ensure(issueAggregate, at(id), cause, (issue) =>
      filing.action
        ? fileAction(issue, filing, workspace, sha256)
        : fileIssue(issue, filing, workspace, workload),
    );
    const { plan, parent, draft } = filing;
    if (plan)
      await this.log.change(planAggregate, at(plan), cause, (current) =>
        adopt(current, id, draft.title),
      );
    if (parent === plan) return;
    const adopter = await this.log.change(issueAggregate, at(parent), cause, (current) =>
      adopt(current, id, draft.title),
    );
    await this.routing.cancelErrands(adopter, cause);
  }

  /** Files a plan's issues, and cancels them if the plan is cancelled. Any step may be repeated. */
  carryOut(ref: Ref, cause: Cause): Promise<void> {
    return this.plans.run(`${ref.workspace}.${ref.id}`, async () => {
      const plan = await this.log.load(planAggregate, ref);
      if (!plan.unrouted) return;
      const workspace = await this.log.workspace(ref.workspace);
      await this.log.change(
        chatAggregate,
        { workspace: ref.workspace, id: plan.chat },
        cause,
        markHandedOut,
      );
      for (const { id, filing } of filingsOf(plan)) {
        const workload = await this.workloads.forChoosing(filing.draft, workspace);
        await this.log.ensure(issueAggregate, { workspace: ref.workspace, id }, cause, (issue) =>
          fileIssue(issue, filing, workspace, workload),
        );
      }
      // Dependants go first, so that none is told of a failed blocker on its way out.
      const all = [
        ...filingsOf(plan).map(({ id }) => id),
        ...plan.adopted.map(({ issue }) => issue),
      ];
      for (const id of plan.cancelledBy ? all.reverse() : []) {
        await this.log.change(issueAggregate, { workspace: ref.workspace, id }, cause, (issue) =>
          mayCancel(issue)
            ? cancel(issue, plan.cancelledBy, `its epic ${plan.id} was cancelled`)
            : [],
        );
      }
      await this.log.change(planAggregate, ref, cause, (current) => markRouted(current, plan));
    });
  }
}
