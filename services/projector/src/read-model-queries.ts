import type { MessageInitShape } from '@bufbuild/protobuf';
import { Answers } from '@cadre/bus';
import {
  ProjectorService,
  type CountOpenIssuesRequest,
  type FindDiaryRequest,
  type FindDueRequest,
  type FindIssuesRequest,
  type FindMessagesRequest,
  type SumUsageRequest,
} from '@cadre/contracts';
import { Controller } from '@nestjs/common';
import { ReadModel } from './read-model.js';

const { method } = ProjectorService;
type Reply<Name extends keyof typeof method> = Promise<
  MessageInitShape<(typeof method)[Name]['output']>
>;

@Controller()
export class ReadModelQueries {
  constructor(private readonly readModel: ReadModel) {}

  @Answers(method.findIssues)
  async findIssues(request: FindIssuesRequest): Reply<'findIssues'> {
    return (await this.readModel.asOf(request.after)).issues(request);
  }

  @Answers(method.findMessages)
  async findMessages({
    workspace,
    after,
    chat,
    to,
    last,
  }: FindMessagesRequest): Reply<'findMessages'> {
    return {
      messages: await (await this.readModel.asOf(after)).messages(workspace, { chat, to }, last),
    };
  }

  @Answers(method.findDiary)
  async findDiary(request: FindDiaryRequest): Reply<'findDiary'> {
    return { entries: await (await this.readModel.asOf(request.after)).diary(request) };
  }

  @Answers(method.sumUsage)
  async sumUsage(request: SumUsageRequest): Reply<'sumUsage'> {
    return { usage: await (await this.readModel.asOf(request.after)).usage(request) };
  }

  @Answers(method.countOpenIssues)
  async countOpenIssues({ workspace, after }: CountOpenIssuesRequest): Reply<'countOpenIssues'> {
    return { byAssignee: await (await this.readModel.asOf(after)).openIssuesByAssignee(workspace) };
  }

  @Answers(method.findDue)
  async findDue({ service, beforeMs }: FindDueRequest): Reply<'findDue'> {
    return { aggregates: await (await this.readModel.asOf(0n)).due(service, beforeMs) };
  }
}
