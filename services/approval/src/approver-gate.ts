import { Answers, ReactsTo, type Prompt } from '@cadre/bus';
import {
  ApprovalService,
  Verdict,
  type DecideRequest,
  type DecideResponse,
  type Plain,
} from '@cadre/contracts';
import { decide, issueAggregate, operateGate, remindApprovers } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { callOf } from '@cadre/platform';
import { issueView } from '@cadre/views';
import { Controller } from '@nestjs/common';

@Controller()
export class ApproverGate {
  constructor(private readonly log: EventLog) {}

  @ReactsTo('issue')
  async onIssue(prompt: Prompt): Promise<void> {
    const workspace = await this.log.workspace(prompt.workspace);
    await this.log.change(issueAggregate, prompt, prompt, (issue) => {
      const facts = operateGate(issue, workspace);
      return facts.length > 0 ? facts : remindApprovers(issue, this.log.now());
    });
  }

  @Answers(ApprovalService.method.decide)
  async decide(request: DecideRequest): Promise<Plain<DecideResponse>> {
    const call = callOf(request.origin);
    const workspace = await this.log.workspace(request.workspace);
    const verdict = request.verdict === Verdict.APPROVE ? Verdict.APPROVE : Verdict.REJECT;
    const decided = await this.log.change(issueAggregate, request, call, (issue) =>
      decide(issue, workspace, call, { verdict, digest: request.digest, reason: request.reason }),
    );
    return { issue: issueView(decided) };
  }
}
