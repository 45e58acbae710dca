import { RunSupervisor } from '@cadre/agents';
import { ReactsTo, type Prompt } from '@cadre/bus';
import {
  asChild,
  childIds,
  conclude,
  issueAggregate,
  looksAtRest,
  observe,
  planAggregate,
  type Plan,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Controller } from '@nestjs/common';
import { Orchestration } from './orchestration.js';

@Controller()
export class PlannerHandlers {
  constructor(
    private readonly log: EventLog,
    private readonly supervisor: RunSupervisor,
    private readonly orchestration: Orchestration,
  ) {}

  @ReactsTo('plan')
  async onPlan(prompt: Prompt): Promise<void> {
    await this.concludeIfAtRest(await this.log.load(planAggregate, prompt), prompt);
    await this.supervisor.attend(this.orchestration, prompt);
  }

  @ReactsTo('issue')
  async onIssue(prompt: Prompt): Promise<void> {
    const issue = await this.log.load(issueAggregate, prompt);
    const ref = { workspace: issue.workspace, id: issue.plan };
    await this.concludeIfAtRest(
      await this.log.change(planAggregate, ref, prompt, (plan) => observe(plan, [asChild(issue)])),
      prompt,
    );
  }

  /** What the plan has seen may be old, so every issue is read afresh before it closes or speaks. */
  private async concludeIfAtRest(plan: Plan, prompt: Prompt): Promise<void> {
    if (!looksAtRest(plan)) return;
    const issues = await Promise.all(
      childIds(plan).map((id) => this.log.load(issueAggregate, { workspace: plan.workspace, id })),
    );
    await this.log.change(planAggregate, plan, prompt, (current) =>
      conclude(current, issues.map(asChild)),
    );
  }
}
