import { Answers, ReactsTo, type Prompt } from '@cadre/bus';
import { IntegratorService, type FileRevertRequest } from '@cadre/contracts';
import { awaitsLanding, awaitsProposal, issueAggregate, openPullRequest } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { callOf } from '@cadre/platform';
import { Controller } from '@nestjs/common';
import { Actions } from './actions.js';
import { LandingQueue } from './landing-queue.js';
import { PullRequestDelivery } from './pull-request-delivery.js';
import { RestoreReconciliation } from './restore-reconciliation.js';
import { Reverts } from './reverts.js';

@Controller()
export class IntegratorHandlers {
  constructor(
    private readonly log: EventLog,
    private readonly queue: LandingQueue,
    private readonly pullRequests: PullRequestDelivery,
    private readonly actions: Actions,
    private readonly reverts: Reverts,
    private readonly reconciliation: RestoreReconciliation,
  ) {}

  @ReactsTo('workspace')
  async onWorkspace(prompt: Prompt): Promise<void> {
    await this.reconciliation.ensure(prompt.workspace, prompt);
  }

  @ReactsTo('issue')
  async onIssue(prompt: Prompt): Promise<void> {
    const workspace = await this.reconciliation.ensure(prompt.workspace, prompt);
    const issue = await this.log.load(issueAggregate, prompt);
    if (awaitsLanding(issue) && !awaitsProposal(issue, workspace))
      (issue.action ? this.actions : this.queue).add(issue, prompt);
    else if (awaitsLanding(issue) || openPullRequest(issue))
      this.pullRequests.attend(issue, workspace, prompt);
  }

  @Answers(IntegratorService.method.fileRevert)
  async fileRevert(request: FileRevertRequest): Promise<{ id: string }> {
    return { id: await this.reverts.file(request, callOf(request.origin)) };
  }
}
