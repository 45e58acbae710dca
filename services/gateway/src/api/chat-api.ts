import { Bus } from '@cadre/bus';
import {
  ProjectorService,
  type AcceptPlanRequest,
  type ArchiveChatRequest,
  type AskRequest,
  type ChatService,
  type GetChatRequest,
  type GetPlanRequest,
  type ListChatsRequest,
  type RefusePlanRequest,
} from '@cadre/contracts';
import {
  acceptPlan,
  chatAggregate,
  makeRequest,
  PLAN_PREFIX,
  planAggregate,
  refusePlan,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import { Board } from '../board.js';
import type { Answering, Api, Reply } from './api.js';

type Service = typeof ChatService;

@Injectable()
export class ChatApi implements Api<Service> {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly board: Board,
  ) {}

  async ask({ workspace, text, chat: id }: AskRequest, call: Answering): Reply<Service, 'ask'> {
    await this.log.workspace(workspace);
    const chat = id
      ? await this.log.load(chatAggregate, { workspace, id })
      : await this.log.begin(chatAggregate, { workspace, prefix: 'c' }, call, () => [
          { case: 'chatOpened', value: {} },
        ]);
    const plan = await this.log.begin(planAggregate, { workspace, prefix: PLAN_PREFIX }, call, () =>
      makeRequest(chat, call.user, text),
    );
    return { chat: plan.chat, plan: plan.id };
  }

  async listChats(
    { workspace, pageSize, pageToken }: ListChatsRequest,
    call: Answering,
  ): Reply<Service, 'listChats'> {
    await this.log.workspace(workspace);
    const { chats, nextPageToken } = await this.bus.call(
      ProjectorService.method.findChats,
      { workspace, pageSize, pageToken, after: await upToNow(this.log) },
      call,
    );
    return { chats, nextPageToken };
  }

  async getChat(request: GetChatRequest, call: Answering): Reply<Service, 'getChat'> {
    const { workspace, id, archived } = await this.log.load(chatAggregate, request);
    const { pageSize: last, pageToken } = request;
    const { messages, nextPageToken } = await this.bus.call(
      ProjectorService.method.findMessages,
      { workspace, chat: id, last, pageToken, after: await upToNow(this.log) },
      call,
    );
    return { messages, archived, nextPageToken };
  }

  async archiveChat(request: ArchiveChatRequest, call: Answering): Reply<Service, 'archiveChat'> {
    await this.log.change(chatAggregate, request, call, ({ archived }) =>
      archived ? [] : [{ case: 'chatArchived', value: {} }],
    );
    return {};
  }

  async getPlan(request: GetPlanRequest): Reply<Service, 'getPlan'> {
    return { plan: await this.board.plan(request) };
  }

  async acceptPlan(request: AcceptPlanRequest, call: Answering): Reply<Service, 'acceptPlan'> {
    const workspace = await this.log.workspace(request.workspace);
    await this.log.change(planAggregate, request, call, (plan) =>
      acceptPlan(plan, workspace, request.issues),
    );
    await this.board.routeNow(request, call);
    return { plan: await this.board.plan(request) };
  }

  async refusePlan(request: RefusePlanRequest, call: Answering): Reply<Service, 'refusePlan'> {
    const plan = await this.log.change(planAggregate, request, call, (current) =>
      refusePlan(current, call.user, request.reason),
    );
    await this.board.cancelErrands(plan, call);
    return { plan: await this.board.plan(request) };
  }
}
