import { hash } from 'node:crypto';
import { create, toBinary } from '@bufbuild/protobuf';
import {
  ChatMessageSchema,
  IssueSchema,
  MessageKind,
  Reason,
  type Commit,
  type Issue as IssueView,
  type Status,
} from '@cadre/contracts';
import {
  asUser,
  clip,
  distinct,
  oneLine,
  usageOf,
  type Aggregate,
  type Message,
  type Ref,
  type RunHistory,
  type Stamp,
} from '@cadre/domain';
import { factsOf, timeOf, type StoredCommit } from '@cadre/event-log';
import { belongsInInbox } from '@cadre/views';
import type { ChatRow, DutyRow, IssueRow, MessageRow, MoveRow, RunRow } from './entities.js';
import { awaitsRun, detailsOf, lightView } from './light-view.js';

export function aggregateKey(kind: string, { workspace, id }: Ref): string {
  return `${workspace}.${kind}.${id}`;
}

export const DIARY = '#diary';

/** PostgreSQL's text cannot hold NUL. `decodeURIComponent` gives the text back. */
export function storable(text: string): string {
  return text.replace(/[%\0]/g, encodeURIComponent);
}

/** Text in the form in which it is searched. */
export function searchable(text: string): string {
  return oneLine(text).normalize().toLowerCase();
}

/** A label holds no line break, so this matches only a whole one. */
export function labelLine(label: string): string {
  return `\n${searchable(label)}\n`;
}

/** A hash, since an index takes only short keys and a user's name may be long. */
export function messageBox(workspace: string, { chat = '', to = '' }): string {
  return hash('sha256', JSON.stringify([workspace, chat || `@${to}`]), 'base64url');
}

/** A row is written afresh with every commit, so it must not grow with the discussion. */
const LISTED_COMMENTS = 20;

export function issueRow(
  key: string,
  workspace: string,
  position: number,
  view: IssueView,
): IssueRow {
  const { status, source, parent } = view;
  const listed = { ...view, comments: view.comments.slice(-LISTED_COMMENTS) };
  return {
    key,
    workspace,
    position,
    status,
    source: storable(source),
    assignee: storable(view.assignee),
    parent: storable(parent),
    needsPerson: belongsInInbox(view),
    landed: view.commit,
    reason: view.waiting?.reason ?? Reason.UNSPECIFIED,
    queuedFor: awaitsRun(view) ? storable(view.actor) : '',
    words: searchable(`${view.id} ${view.title}`),
    labels: view.labels.map(labelLine).join(''),
    view: Buffer.from(toBinary(IssueSchema, lightView(view))),
    details: Buffer.from(toBinary(IssueSchema, detailsOf(listed))),
  };
}

export function moveRow({ position, commit }: StoredCommit, status: Status): MoveRow {
  return { workspace: commit.workspace, id: commit.aggregateId, position, status };
}

const CHAT_TITLE = 120;

/** One row for each chat that these commits ask in or archive. The first request names it. */
export function chatRows(batch: readonly StoredCommit[]): ChatRow[] {
  const rows = new Map<string, ChatRow>();
  for (const { position, commit } of batch) {
    const { workspace, aggregateId } = commit;
    for (const { kind } of commit.events) {
      if (kind.case !== 'requestMade' && kind.case !== 'chatArchived') continue;
      const { chat, text } =
        kind.case === 'requestMade' ? kind.value : { chat: aggregateId, text: '' };
      const key = aggregateKey('chat', { workspace, id: chat });
      const row = rows.get(key) ?? {
        key,
        workspace,
        position,
        box: messageBox(workspace, { chat }),
        title: clip(oneLine(text), CHAT_TITLE),
        archived: false,
      };
      rows.set(key, { ...row, archived: row.archived || kind.case === 'chatArchived' });
    }
  }
  return [...rows.values()];
}

export function dutyRows<State extends Stamp>(
  aggregate: Aggregate<State>,
  state: State,
): DutyRow[] {
  const key = aggregateKey(aggregate.kind, state);
  const rows = (aggregate.duties?.(state) ?? []).map(({ service, from = 0 }) => ({
    aggregate: key,
    service,
    dueAt: Math.max(from, state.updatedAt),
  }));
  return rows.filter((row) => row === rows.find(({ service }) => service === row.service));
}

/** The router looks over every repository's leases, so that none outlives its issue. No long history need be folded for that. */
export function leaseWatchRow(commit: Commit): DutyRow {
  const aggregate = aggregateKey(commit.aggregateKind, {
    workspace: commit.workspace,
    id: commit.aggregateId,
  });
  return { aggregate, service: 'router', dueAt: timeOf(commit) };
}

/** A commit ends at most one run. */
export function runRows({ position, commit }: StoredCommit, { runs }: RunHistory): RunRow[] {
  const ended = factsOf(commit).find((fact) => fact.case === 'runEnded');
  const run = runs.findLast(({ id }) => id === ended?.value.id);
  if (!run) return [];
  const { tokens = null, costUsd: cost = null, durationMs: duration } = usageOf([run]);
  return [
    {
      position,
      workspace: commit.workspace,
      time: timeOf(commit),
      epic: commit.correlation,
      member: storable(run.member),
      runtime: storable(run.runtime),
      tokens,
      cost,
      duration,
    },
  ];
}

/** A request shows in its chat as soon as it is made. Everything else is posted by the notifier. */
export function messageRows(position: number, commit: Commit): MessageRow[] {
  const { workspace, aggregateId: id, time } = commit;
  const rowsOf = ({ chat, to, kind, author, text, issue, plan }: Message): MessageRow[] => {
    const view = Buffer.from(
      toBinary(
        ChatMessageSchema,
        create(ChatMessageSchema, { id, kind, author, text, issue, plan, time }),
      ),
    );
    const home = kind === MessageKind.DIARY ? DIARY : chat;
    const boxes = [
      ...(home ? [{ chat: home }] : []),
      ...distinct(to).map((user) => ({ to: user })),
    ];
    return boxes.map((box) => ({
      box: messageBox(workspace, box),
      position,
      time: timeOf(commit),
      view,
    }));
  };
  return commit.events.flatMap(({ kind: { case: type, value } }) => {
    if (type === 'messagePosted') return rowsOf(value);
    if (type !== 'requestMade') return [];
    return rowsOf({
      chat: value.chat,
      to: [],
      kind: MessageKind.REQUEST,
      author: asUser(value.requester),
      text: value.text,
      issue: '',
      plan: id,
    });
  });
}
