import type { MessageInitShape } from '@bufbuild/protobuf';
import { Answers } from '@cadre/bus';
import {
  ProjectorService,
  type CountOpenIssuesRequest,
  type FindDiaryRequest,
  type FindDueRequest,
  type FindIssuesRequest,
  type FindLandingRequest,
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
  findIssues(request: FindIssuesRequest): Reply<'findIssues'> {
    return this.readModel.ask(request.after, (rows) => rows.issues(request));
  }

  @Answers(method.findLanding)
  findLanding({ workspace, after, commit }: FindLandingRequest): Reply<'findLanding'> {
    return this.readModel.ask(after, async (rows) => ({
      issues: await rows.landedAs(workspace, commit),
    }));
  }

  @Answers(method.findMessages)
  findMessages({ workspace, after, chat, to, last }: FindMessagesRequest): Reply<'findMessages'> {
    return this.readModel.ask(after, async (rows) => ({
      messages: await rows.messages(workspace, { chat, to }, last),
    }));
  }

  @Answers(method.findDiary)
  findDiary(request: FindDiaryRequest): Reply<'findDiary'> {
    return this.readModel.ask(request.after, async (rows) => ({
      entries: await rows.diary(request),
    }));
  }

  @Answers(method.sumUsage)
  sumUsage(request: SumUsageRequest): Reply<'sumUsage'> {
    return this.readModel.ask(request.after, async (rows) => ({
      usage: await rows.usage(request),
    }));
  }

  @Answers(method.countOpenIssues)
  countOpenIssues({ workspace, after }: CountOpenIssuesRequest): Reply<'countOpenIssues'> {
    return this.readModel.ask(after, async (rows) => ({
      byAssignee: await rows.openIssuesByAssignee(workspace),
    }));
  }

  @Answers(method.findDue)
  findDue({ service, beforeMs }: FindDueRequest): Reply<'findDue'> {
    return this.readModel.ask(0n, async (rows) => ({
      aggregates: await rows.due(service, beforeMs),
    }));
  }

  @Answers(method.rebuild)
  async rebuild(): Reply<'rebuild'> {
    return { position: BigInt(await this.readModel.rebuild()) };
  }
}
