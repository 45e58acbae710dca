import { RunSupervisor } from '@cadre/agents';
import { ReactsTo, type Prompt } from '@cadre/bus';
import { issueAggregate, planAggregate, sessionAggregate } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Controller } from '@nestjs/common';
import { Executions } from './executions.js';
import { Post } from './post.js';
import { Turns } from './turns.js';

@Controller()
export class ExecutorHandlers {
  constructor(
    private readonly log: EventLog,
    private readonly supervisor: RunSupervisor,
    private readonly executions: Executions,
    private readonly turns: Turns,
    private readonly post: Post,
  ) {}

  @ReactsTo('issue')
  async onIssue(prompt: Prompt): Promise<void> {
    await this.supervisor.attend(this.executions, prompt);
    const issue = await this.log.asOf(issueAggregate, prompt);
    await this.post.deliverBriefs(issueAggregate, issue, prompt);
    await this.post.reportErrand(issue, prompt);
  }

  @ReactsTo('plan')
  async onPlan(prompt: Prompt): Promise<void> {
    await this.post.deliverBriefs(
      planAggregate,
      await this.log.load(planAggregate, prompt),
      prompt,
    );
  }

  @ReactsTo('session')
  async onSession(prompt: Prompt): Promise<void> {
    await this.supervisor.attend(this.turns, prompt);
    await this.post.emptyOutbox(await this.log.load(sessionAggregate, prompt), prompt);
  }
}
