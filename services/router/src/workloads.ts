import { Bus } from '@cadre/bus';
import { ProjectorService } from '@cadre/contracts';
import {
  assigneeCandidates,
  roleOfSource,
  type Draft,
  type Workload,
  type Workspace,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { Injectable } from '@nestjs/common';

@Injectable()
export class Workloads {
  constructor(
    private readonly bus: Bus,
    private readonly log: EventLog,
  ) {}

  /** How busy members are, where that decides who gets the issue. Work does not wait for the answer. */
  async forChoosing(
    { assignee, source }: Pick<Draft, 'assignee' | 'source'>,
    workspace: Workspace,
  ): Promise<Workload> {
    if (
      assignee ||
      assigneeCandidates(roleOfSource(workspace, source), workspace.config.members).length < 2
    )
      return {};
    const request = { workspace: workspace.workspace, after: await upToNow(this.log) };
    return this.bus
      .call(ProjectorService.method.countOpenIssues, request, { timeoutMs: 2_000 })
      .then(
        ({ byAssignee }) => byAssignee,
        () => ({}),
      );
  }
}
