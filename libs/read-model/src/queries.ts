import { fromBinary } from '@bufbuild/protobuf';
import {
  ChatMessageSchema,
  IssueSchema,
  Status,
  type AggregateName,
  type ChatMessage,
  type FindIssuesRequest,
  type GetUsageResponse,
  type Issue,
  type Plain,
  type Usage,
} from '@cadre/contracts';
import { Refusal, usageOf } from '@cadre/domain';
import { raw } from '@mikro-orm/core';
import type { MikroORM } from '@mikro-orm/libsql';
import { DutyEntity, IssueEntity, MessageEntity, RunEntity } from './entities.js';
import { DIARY, messageBox } from './rows.js';

const DEFAULT_PAGE = 100;
const LARGEST_PAGE = 1_000;
const OPEN = [Status.BACKLOG, Status.TODO, Status.IN_PROGRESS, Status.IN_REVIEW];

export type IssueFilter = Omit<Plain<FindIssuesRequest>, 'after'>;

export interface Span {
  readonly workspace: string;
  readonly sinceMs: number;
  readonly untilMs: number;
}

/** What can be asked of the read model. */
export class Queries {
  constructor(private readonly orm: MikroORM) {}

  async issues(filter: IssueFilter): Promise<{ issues: Issue[]; nextPageToken: string }> {
    const { workspace, statuses, source, assignee, parent, needsPerson, pageSize, pageToken } =
      filter;
    if (!/^\d{0,15}$/.test(pageToken)) throw new Refusal('invalid', 'that is not a page token');
    const size = Math.min(pageSize || DEFAULT_PAGE, LARGEST_PAGE);
    const rows = await this.orm.em
      .createQueryBuilder(IssueEntity)
      .select(['position', 'view'])
      .where({
        workspace,
        position: { $gt: Number(pageToken) },
        ...(statuses.length > 0 && { status: statuses }),
        ...(source && { source }),
        ...(assignee && { assignee }),
        ...(parent && { parent }),
        ...(needsPerson && { needsPerson }),
      })
      .orderBy({ position: 'asc' })
      .limit(size + 1)
      .execute();
    const page = rows.slice(0, size);
    return {
      issues: page.map(({ view }) => fromBinary(IssueSchema, new Uint8Array(view))),
      nextPageToken: rows.length > size ? String(page.at(-1)?.position) : '',
    };
  }

  async messages(
    workspace: string,
    box: { chat: string; to: string },
    last: number,
  ): Promise<ChatMessage[]> {
    const query = this.orm.em
      .createQueryBuilder(MessageEntity)
      .select('view')
      .where({ box: messageBox(workspace, box) })
      .orderBy({ position: 'desc' });
    const rows = await (last > 0 ? query.limit(last) : query).execute();
    return rows.reverse().map(({ view }) => fromBinary(ChatMessageSchema, new Uint8Array(view)));
  }

  async diary({ workspace, sinceMs, untilMs }: Span): Promise<ChatMessage[]> {
    const where = {
      box: messageBox(workspace, { chat: DIARY }),
      time: { $gte: sinceMs, $lt: untilMs },
    };
    const rows = await this.orm.em
      .createQueryBuilder(MessageEntity)
      .select('view')
      .where(where)
      .orderBy({ position: 'asc' })
      .execute();
    return rows.map(({ view }) => fromBinary(ChatMessageSchema, new Uint8Array(view)));
  }

  async usage(span: Span): Promise<Plain<GetUsageResponse>> {
    const [total, epics, members, runtimes] = await Promise.all([
      this.usageBy('workspace', span),
      this.usageBy('epic', span),
      this.usageBy('member', span),
      this.usageBy('runtime', span),
    ]);
    return { total: total[span.workspace] ?? usageOf([]), epics, members, runtimes };
  }

  async openIssuesByAssignee(workspace: string): Promise<Record<string, number>> {
    const rows = await this.orm.em
      .createQueryBuilder(IssueEntity)
      .select(['assignee', raw('count(*) as open')])
      .where({ workspace, status: OPEN })
      .groupBy('assignee')
      .execute<{ assignee: string; open: number }[]>();
    return Object.fromEntries(rows.map(({ assignee, open }) => [assignee, open]));
  }

  async due(service: string, before: number): Promise<Plain<AggregateName>[]> {
    const rows = await this.orm.em
      .createQueryBuilder(DutyEntity)
      .select('aggregate')
      .where({ service, dueAt: { $lte: before } })
      .orderBy({ dueAt: 'asc' })
      .execute();
    return rows.map(({ aggregate }) => {
      const [workspace = '', kind = '', id = ''] = aggregate.split('.');
      return { workspace, kind, id };
    });
  }

  private async usageBy(
    column: 'workspace' | 'epic' | 'member' | 'runtime',
    { workspace, sinceMs, untilMs }: Span,
  ): Promise<Record<string, Plain<Usage>>> {
    const rows = await this.orm.em
      .createQueryBuilder(RunEntity)
      .select(
        raw(
          `${column} as name, count(*) as runs, count(cost) as priced, sum(tokens) as used, sum(cost) as usd, sum(duration) as ms`,
        ),
      )
      .where({ workspace, time: { $gte: sinceMs, $lt: untilMs } })
      .groupBy(column)
      .execute<
        {
          name: string;
          runs: number;
          priced: number;
          used: number | null;
          usd: number | null;
          ms: number;
        }[]
      >();
    return Object.fromEntries(
      rows.map(({ name, runs, priced, used, usd, ms }) => [
        name,
        {
          runs,
          unpricedRuns: runs - priced,
          tokens: used ?? undefined,
          costUsd: usd ?? undefined,
          durationMs: ms,
        },
      ]),
    );
  }
}
