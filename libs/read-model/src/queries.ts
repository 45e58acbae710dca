import { fromBinary } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import {
  ChatMessageSchema,
  IssueSchema,
  Status,
  type AggregateName,
  type ChatMessage,
  type ChatSummary,
  type FindPastBoardResponse,
  type GetUsageResponse,
  type Issue,
  type ListFailedDeliveriesRequest,
  type Plain,
  type StatusCount,
} from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import type { Knex } from '@mikro-orm/libsql';
import type { Database } from './database.js';
import type { ChatRow } from './entities.js';
import { FailedDeliveryEntity, pageOfFailedDeliveries } from './failed-deliveries.js';
import { readFigures, type Figure } from './figures/read-figures.js';
import { GENERATION_IN_USE } from './generations.js';
import { narrows, passing, statusesOf, type IssueFilter } from './issue-filter.js';
import {
  DEFAULT_PAGE,
  LARGEST_PAGE,
  nextRows,
  pageOf,
  readPage,
  sizeOfPage,
  type Listing,
  type Page,
  type Paging,
} from './pages.js';
import { pastBoard } from './past-board.js';
import { DIARY, messageBox, storable } from './rows.js';
import {
  dayColumn,
  DEAREST_FIRST,
  USAGE_SUMS,
  usageReport,
  type DailySums,
  type EpicSums,
} from './usage-report.js';

const OPEN = [Status.BACKLOG, Status.TODO, Status.IN_PROGRESS, Status.IN_REVIEW];
const COUNT = 'cast(count(*) as integer)';

/** SQLite gives a boolean as a number. */
type StoredChat = Omit<ChatRow, 'archived'> & { archived: boolean | number; time: number | null };

export interface Span {
  readonly workspace: string;
  readonly sinceMs: number;
  readonly untilMs: number;
}

/** What can be asked of the read model. Each answer comes from one statement, so it is whole. */
export class Queries {
  private readonly knex: Knex;

  constructor(private readonly database: Database) {
    this.knex = database.em.getKnex();
  }

  async issues(filter: IssueFilter): Promise<{ issues: Issue[]; nextPageToken: string }> {
    const rows = this.table('issue', filter.workspace);
    const byStatus = statusesOf(filter).map((status) => passing(rows, filter).where({ status }));
    const { items, nextPageToken } = await readPage(
      this.database.em,
      {
        rows,
        parts: byStatus.length > 0 ? byStatus : [passing(rows, filter)],
        columns: filter.light ? ['view'] : ['details', 'view'],
        order: filter.newestFirst ? 'desc' : 'asc',
      },
      filter,
    );
    return { issues: items.map((bytes) => fromBinary(IssueSchema, bytes)), nextPageToken };
  }

  countByStatus(filter: IssueFilter): Promise<Plain<StatusCount>[]> {
    const statuses = statusesOf(filter);
    const issues = this.table('issue', filter.workspace);
    const counts = narrows(issues, filter)
      ? passing(issues, filter)
          .select('status', this.knex.raw(`${COUNT} as "count"`))
          .groupBy('status')
      : this.table('status_count', filter.workspace)
          .select('status', 'count')
          .where('count', '>', 0);
    return this.database.em.execute<Plain<StatusCount>[]>(
      (statuses.length > 0 ? counts.whereIn('status', statuses) : counts).orderBy('status'),
    );
  }

  boardAt(
    workspace: string,
    position: number,
    perStatus: number,
  ): Promise<Plain<FindPastBoardResponse>> {
    const moves = this.table('move', workspace).where('position', '<=', position);
    return pastBoard(this.database.em, moves, perStatus);
  }

  async chats(workspace: string, paging: Paging): Promise<Page<Plain<ChatSummary>>> {
    const lastTime = this.table('message')
      .select('time')
      .whereRaw('"message"."box" = "chat"."box"')
      .orderBy('position', 'desc')
      .limit(1);
    const rows = await this.database.em.execute<StoredChat[]>(
      nextRows(this.table('chat', workspace), 'desc', paging).select(
        ...['key', 'position', 'title', 'archived'],
        lastTime.as('time'),
      ),
    );
    const { items, nextPageToken } = pageOf(rows, sizeOfPage(paging.pageSize));
    return {
      items: items.map(({ key, title, archived, time }) => ({
        id: nameOf(key).id,
        title,
        archived: Boolean(archived),
        updateTime: time === null ? undefined : timestampFromMs(time),
      })),
      nextPageToken,
    };
  }

  /** The ids of the issues whose landed commit begins with these digits. */
  async landedAs(workspace: string, digits: string): Promise<string[]> {
    if (!/^[0-9a-f]{1,64}$/i.test(digits))
      throw new Refusal('invalid', 'a commit id is up to 64 hexadecimal digits');
    const prefix = digits.toLowerCase();
    // A range can use the index in both databases, which LIKE cannot.
    const rows = await this.database.em.execute<{ key: string; position: number }[]>(
      this.table('issue', workspace)
        .select('key', 'position')
        .where('landed', '>=', prefix)
        .where('landed', '<', `${prefix}g`)
        .orderBy('landed')
        .limit(DEFAULT_PAGE),
    );
    return rows.sort((a, b) => a.position - b.position).map(({ key }) => nameOf(key).id);
  }

  /** The newest of a box's messages, oldest first. The next page has earlier ones. */
  async messages(
    workspace: string,
    box: { chat: string; to: string },
    paging: Paging,
  ): Promise<Page<ChatMessage>> {
    const rows = this.table('message').where('box', messageBox(workspace, box));
    const page = await this.messagePage({ rows, parts: [rows], order: 'desc' }, paging);
    return { ...page, items: page.items.reverse() };
  }

  diary(span: Span, paging: Paging): Promise<Page<ChatMessage>> {
    const rows = this.table('message').where('box', messageBox(span.workspace, { chat: DIARY }));
    return this.messagePage({ rows, parts: [within(rows, span)], order: 'asc' }, paging);
  }

  async usage(
    span: Span & { readonly utcOffsetMinutes: number; readonly mostEpics?: number },
    localRuntimes: ReadonlySet<string>,
  ): Promise<Plain<GetUsageResponse>> {
    const sums = (): Knex.QueryBuilder =>
      within(this.table('run', span.workspace), span).select(this.knex.raw(USAGE_SUMS));
    const { em } = this.database;
    const daily = await em.execute<DailySums[]>(
      sums()
        .select('member', 'runtime', this.knex.raw(dayColumn(span.utcOffsetMinutes)))
        .groupBy('member', 'runtime', 'day'),
    );
    const byEpic = sums().select('epic').groupBy('epic');
    const epics = await em.execute<EpicSums[]>(
      span.mostEpics ? byEpic.orderByRaw(DEAREST_FIRST).limit(span.mostEpics) : byEpic,
    );
    return usageReport(daily, epics, localRuntimes);
  }

  async openIssuesByAssignee(workspace: string): Promise<Record<string, number>> {
    const rows = await this.database.em.execute<{ assignee: string; open: number }[]>(
      this.table('issue', workspace)
        .select('assignee', this.knex.raw(`${COUNT} as "open"`))
        .whereIn('status', OPEN)
        .groupBy('assignee'),
    );
    return Object.fromEntries(
      rows.map(({ assignee, open }) => [decodeURIComponent(assignee), open]),
    );
  }

  async due(service: string, before: number): Promise<Plain<AggregateName>[]> {
    const rows = await this.database.em.execute<{ aggregate: string }[]>(
      this.table('duty')
        .select('aggregate')
        .where('service', storable(service))
        .where('due_at', '<=', finite(before))
        .orderBy(['due_at', 'aggregate']),
    );
    return rows.map(({ aggregate }) => nameOf(aggregate));
  }

  failedDeliveries({
    workspace,
    sink,
    pageSize,
    pageToken,
  }: Plain<ListFailedDeliveriesRequest>): ReturnType<typeof pageOfFailedDeliveries> {
    const rows = this.database.em
      .createQueryBuilder(FailedDeliveryEntity)
      .where(`"generation" = ${GENERATION_IN_USE}`)
      .andWhere({
        workspace: storable(workspace),
        ...(sink && { sink: storable(sink.toLowerCase()) }),
      });
    return pageOfFailedDeliveries(rows, sizeOfPage(pageSize), pageToken);
  }

  figures(): Promise<Figure[]> {
    return readFigures(this.database);
  }

  private async messagePage(
    listing: Omit<Listing, 'columns'>,
    { pageSize, pageToken }: Paging,
  ): Promise<Page<ChatMessage>> {
    const { items, nextPageToken } = await readPage(
      this.database.em,
      { ...listing, columns: ['view'] },
      { pageSize: pageSize || LARGEST_PAGE, pageToken },
    );
    return { items: items.map((bytes) => fromBinary(ChatMessageSchema, bytes)), nextPageToken };
  }

  private table(name: string, workspace?: string): Knex.QueryBuilder {
    const rows = this.knex(name).whereRaw(`"${name}"."generation" = ${GENERATION_IN_USE}`);
    return workspace === undefined ? rows : rows.where('workspace', storable(workspace));
  }
}

function nameOf(key: string): Plain<AggregateName> {
  const [workspace = '', kind = '', id = ''] = key.split('.');
  return { workspace, kind, id };
}

function within(rows: Knex.QueryBuilder, { sinceMs, untilMs }: Span): Knex.QueryBuilder {
  return rows.clone().where('time', '>=', finite(sinceMs)).where('time', '<', finite(untilMs));
}

/** SQL has no literal for infinity, which a request may hold. */
function finite(time: number): number {
  return Math.max(-Number.MAX_SAFE_INTEGER, Math.min(time || 0, Number.MAX_SAFE_INTEGER));
}
