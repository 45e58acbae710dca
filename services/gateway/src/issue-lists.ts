import { Bus } from '@cadre/bus';
import {
  ProjectorService,
  type FindIssuesRequest,
  type GetInboxRequest,
  type Issue,
  type IssueService,
  type Plain,
} from '@cadre/contracts';
import { isInInboxOf, pauseOf } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { LARGEST_PAGE } from '@cadre/read-model';
import { belongsInInbox } from '@cadre/views';
import { Injectable } from '@nestjs/common';
import type { Answering, Reply } from './api/api.js';
import { Board } from './board.js';

type Service = typeof IssueService;
type Filter = Partial<Plain<FindIssuesRequest>> & { workspace: string };

const INBOX_MENTIONS = 20;

/** Many issues at once, from the read model. */
@Injectable()
export class IssueLists {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly board: Board,
  ) {}

  async page(filter: Filter, call: Answering): Promise<{ issues: Issue[]; nextPageToken: string }> {
    const { issues, nextPageToken } = await this.bus.call(
      ProjectorService.method.findIssues,
      await this.asOfNow(filter),
      call,
    );
    await this.board.explain(filter.workspace, issues);
    return { issues, nextPageToken };
  }

  async counts(request: Filter, call: Answering): Reply<Service, 'countIssues'> {
    const filter = await this.asOfNow(request);
    const { counts } = await this.bus.call(ProjectorService.method.countByStatus, { filter }, call);
    return { counts };
  }

  async inbox(
    { workspace, pageSize, pageToken, reasons }: GetInboxRequest,
    call: Answering,
  ): Reply<Service, 'getInbox'> {
    const filter = { workspace, reasons, needsPerson: true, pageSize: pageSize || LARGEST_PAGE };
    let page = { issues: [] as Issue[], nextPageToken: pageToken };
    // What waits for other people is left out, and may be a whole page.
    do {
      page = await this.page({ ...filter, pageToken: page.nextPageToken }, call);
      page.issues = page.issues.filter(
        (issue) => belongsInInbox(issue) && isInInboxOf(call, issue),
      );
    } while (page.issues.length === 0 && page.nextPageToken);
    if (pageToken) return page;
    const { messages } = await this.bus.call(
      ProjectorService.method.findMessages,
      { workspace, after: await upToNow(this.log), to: call.user, last: INBOX_MENTIONS },
      call,
    );
    return { ...page, mentions: messages };
  }

  private async asOfNow(filter: Filter): Promise<Filter> {
    const [workspace, after] = await Promise.all([
      this.log.workspace(filter.workspace),
      upToNow(this.log),
    ]);
    const rateLimitedMembers = workspace.config.members
      .filter(({ runtime }) => pauseOf(workspace, runtime, this.log.now()))
      .map(({ id }) => id);
    return { ...filter, after, paused: workspace.paused, rateLimitedMembers };
  }
}
