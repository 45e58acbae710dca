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
} from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { raw, type EntityName } from '@mikro-orm/core';
import type { QueryBuilder } from '@mikro-orm/libsql';
import type { Database } from './database.js';
import { DutyEntity, IssueEntity, MessageEntity, RunEntity } from './entities.js';
import { GENERATION_IN_USE } from './generations.js';
import { DIARY, messageBox, storable } from './rows.js';
import { USAGE_SUMS, usageReport, type UsageSums } from './usage-report.js';

const DEFAULT_PAGE = 100;
const LARGEST_PAGE = 1_000;
const OPEN = [Status.BACKLOG, Status.TODO, Status.IN_PROGRESS, Status.IN_REVIEW];

export type IssueFilter = Omit<Plain<FindIssuesRequest>, 'after'>;

export interface Span {
  readonly workspace: string;
  readonly sinceMs: number;
  readonly untilMs: number;
}

/** What can be asked of the read model. Each answer comes from one statement, so it is whole. */
export class Queries {
  constructor(private readonly database: Database) {}

  async issues(filter: IssueFilter): Promise<{ issues: Issue[]; nextPageToken: string }> {
    const { workspace, statuses, source, assignee, parent, needsPerson, pageSize, pageToken } =
      filter;
    if (!/^\d{0,15}$/.test(pageToken)) throw new Refusal('invalid', 'that is not a page token');
    const size = Math.min(pageSize || DEFAULT_PAGE, LARGEST_PAGE);
    const rows = await this.from(IssueEntity)
      .select(['position', 'view'])
      .andWhere({
        workspace: storable(workspace),
        position: { $gt: Number(pageToken) },
        ...(statuses.length > 0 && { status: statuses }),
        ...(source && { source: storable(source) }),
        ...(assignee && { assignee: storable(assignee) }),
        ...(parent && { parent: storable(parent) }),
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

  /** The ids of the issues whose landed commit begins with these digits. */
  async landedAs(workspace: string, digits: string): Promise<string[]> {
    if (!/^[0-9a-f]{1,64}$/i.test(digits))
      throw new Refusal('invalid', 'a commit id is up to 64 hexadecimal digits');
    const prefix = digits.toLowerCase();
    // A range can use the index in both databases, which LIKE cannot.
    const rows = await this.from(IssueEntity)
      .select(['key', 'position'])
      .andWhere({ workspace: storable(workspace), landed: { $gte: prefix, $lt: `${prefix}g` } })
      .orderBy({ landed: 'asc' })
      .limit(DEFAULT_PAGE)
      .execute();
    return rows.sort((a, b) => a.position - b.position).map(({ key }) => nameOf(key).id);
  }

  async messages(
    workspace: string,
    box: { chat: string; to: string },
    last: number,
  ): Promise<ChatMessage[]> {
    const query = this.from(MessageEntity)
      .select('view')
      .andWhere({ box: messageBox(workspace, box) })
      .orderBy({ position: 'desc' });
    const rows = await (last > 0 ? query.limit(last) : query).execute();
    return rows.reverse().map(({ view }) => fromBinary(ChatMessageSchema, new Uint8Array(view)));
  }

  async diary(span: Span): Promise<ChatMessage[]> {
    const rows = await this.from(MessageEntity)
      .select('view')
      .andWhere({ box: messageBox(span.workspace, { chat: DIARY }), time: within(span) })
      .orderBy({ position: 'asc' })
      .execute();
    return rows.map(({ view }) => fromBinary(ChatMessageSchema, new Uint8Array(view)));
  }

  async usage(span: Span): Promise<Plain<GetUsageResponse>> {
    const groups = await this.from(RunEntity)
      .select(['epic', 'member', 'runtime', raw(USAGE_SUMS)])
      .andWhere({ workspace: storable(span.workspace), time: within(span) })
      .groupBy(['epic', 'member', 'runtime'])
      .execute<UsageSums[]>();
    return usageReport(groups);
  }

  async openIssuesByAssignee(workspace: string): Promise<Record<string, number>> {
    const rows = await this.from(IssueEntity)
      .select(['assignee', raw('cast(count(*) as integer) as "open"')])
      .andWhere({ workspace: storable(workspace), status: OPEN })
      .groupBy('assignee')
      .execute<{ assignee: string; open: number }[]>();
    return Object.fromEntries(
      rows.map(({ assignee, open }) => [decodeURIComponent(assignee), open]),
    );
  }

  async due(service: string, before: number): Promise<Plain<AggregateName>[]> {
    const rows = await this.from(DutyEntity)
      .select('aggregate')
      .andWhere({ service: storable(service), dueAt: { $lte: finite(before) } })
      .orderBy({ dueAt: 'asc', aggregate: 'asc' })
      .execute();
    return rows.map(({ aggregate }) => nameOf(aggregate));
  }

  private from<Entity extends object>(entity: EntityName<Entity>): QueryBuilder<Entity> {
    return this.database.em.createQueryBuilder(entity).where(`"generation" = ${GENERATION_IN_USE}`);
  }
}

function nameOf(key: string): Plain<AggregateName> {
  const [workspace = '', kind = '', id = ''] = key.split('.');
  return { workspace, kind, id };
}

function within({ sinceMs, untilMs }: Span): { $gte: number; $lt: number } {
  return { $gte: finite(sinceMs), $lt: finite(untilMs) };
}

/** SQL has no literal for infinity, which a request may hold. */
function finite(time: number): number {
  return Math.max(-Number.MAX_SAFE_INTEGER, Math.min(time || 0, Number.MAX_SAFE_INTEGER));
}
