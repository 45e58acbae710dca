import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { Answers } from '@cadre/bus';
import {
  FindIssuesRequestSchema,
  ListFailedDeliveriesRequestSchema,
  ProjectorService,
  type CountByStatusRequest,
  type CountOpenIssuesRequest,
  type FindChatsRequest,
  type FindDiaryRequest,
  type FindDueRequest,
  type FindFailedDeliveriesRequest,
  type FindIssuesRequest,
  type FindLandingRequest,
  type FindMessagesRequest,
  type FindPastBoardRequest,
  type SumUsageRequest,
} from '@cadre/contracts';
import { EventLog } from '@cadre/event-log';
import { Controller } from '@nestjs/common';
import { localRuntimesOf } from './local-runtimes.js';
import { ReadModel } from './read-model.js';

const { method } = ProjectorService;
type Reply<Name extends keyof typeof method> = Promise<
  MessageInitShape<(typeof method)[Name]['output']>
>;

@Controller()
export class ReadModelQueries {
  constructor(
    private readonly readModel: ReadModel,
    private readonly log: EventLog,
  ) {}

  @Answers(method.findIssues)
  findIssues(request: FindIssuesRequest): Reply<'findIssues'> {
    return this.readModel.ask(request.after, (rows) => rows.issues(request));
  }

  @Answers(method.countByStatus)
  countByStatus({
    filter = create(FindIssuesRequestSchema),
  }: CountByStatusRequest): Reply<'countByStatus'> {
    return this.readModel.ask(filter.after, async (rows) => ({
      counts: await rows.countByStatus(filter),
    }));
  }

  @Answers(method.findPastBoard)
  findPastBoard({ workspace, position, perStatus }: FindPastBoardRequest): Reply<'findPastBoard'> {
    return this.readModel.ask(position, (rows) =>
      rows.boardAt(workspace, Number(position), perStatus),
    );
  }

  @Answers(method.findChats)
  async findChats(request: FindChatsRequest): Reply<'findChats'> {
    const { items, nextPageToken } = await this.readModel.ask(request.after, (rows) =>
      rows.chats(request.workspace, request),
    );
    return { chats: items, nextPageToken };
  }

  @Answers(method.findLanding)
  findLanding({ workspace, after, commit }: FindLandingRequest): Reply<'findLanding'> {
    return this.readModel.ask(after, async (rows) => ({
      issues: await rows.landedAs(workspace, commit),
    }));
  }

  @Answers(method.findMessages)
  async findMessages(request: FindMessagesRequest): Reply<'findMessages'> {
    const { workspace, after, last, pageToken } = request;
    const { items, nextPageToken } = await this.readModel.ask(after, (rows) =>
      rows.messages(workspace, request, { pageSize: last, pageToken }),
    );
    return { messages: items, nextPageToken };
  }

  @Answers(method.findDiary)
  async findDiary(request: FindDiaryRequest): Reply<'findDiary'> {
    const { items, nextPageToken } = await this.readModel.ask(request.after, (rows) =>
      rows.diary(request, request),
    );
    return { entries: items, nextPageToken };
  }

  @Answers(method.sumUsage)
  async sumUsage(request: SumUsageRequest): Reply<'sumUsage'> {
    const local = await localRuntimesOf(this.log.store, request.workspace, Number(request.after));
    return { usage: await this.readModel.ask(request.after, (rows) => rows.usage(request, local)) };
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

  @Answers(method.findFailedDeliveries)
  findFailedDeliveries({
    request = create(ListFailedDeliveriesRequestSchema),
    after,
  }: FindFailedDeliveriesRequest): Reply<'findFailedDeliveries'> {
    return this.readModel.ask(after, async (rows) => ({
      page: await rows.failedDeliveries(request),
    }));
  }

  @Answers(method.rebuild)
  async rebuild(): Reply<'rebuild'> {
    return { position: BigInt(await this.readModel.rebuild()) };
  }
}
