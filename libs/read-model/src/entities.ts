import { defineEntity, type InferEntity } from '@mikro-orm/core';
import { FailedDeliveryEntity } from './failed-deliveries.js';
import { StayEntity, TallyEntity } from './figures/entities.js';
import { StatusCountEntity } from './status-counts.js';

/**
 * When a table or a stored view changes, raise this, so that SQLite starts a new file, and add a
 * migration for PostgreSQL.
 */
export const SCHEMA_VERSION = 4;

/** How far one generation of rows has come. The lowest is in use; a rebuild fills the next. */
export const CheckpointEntity = defineEntity({
  name: 'Checkpoint',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    /** The identity of the log that the rows come from. */
    log: p.text(),
    position: p.bigint('number'),
    /** The id of the commit at that position. */
    lastCommit: p.text(),
  }),
});

export const IssueEntity = defineEntity({
  name: 'Issue',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    key: p.text().primary(),
    workspace: p.text(),
    /** Where it first appeared in the log. Lists go by this. */
    position: p.bigint('number'),
    status: p.integer(),
    source: p.text(),
    assignee: p.text(),
    parent: p.text(),
    needsPerson: p.boolean(),
    /** The id of the git commit that it landed as. */
    landed: p.text(),
    reason: p.integer(),
    /** The member whose run is its next step. */
    queuedFor: p.text(),
    /** Its id and title, for search. */
    words: p.text(),
    labels: p.text(),
    /** The API's `Issue`, encoded in two parts, so that a light list reads only the first. */
    view: p.blob(),
    details: p.blob(),
  }),
  indexes: [
    { properties: ['generation', 'workspace', 'position'] },
    { properties: ['generation', 'workspace', 'status', 'position'] },
    { properties: ['generation', 'workspace', 'needsPerson', 'position'] },
    { properties: ['generation', 'workspace', 'parent', 'position'] },
    { properties: ['generation', 'workspace', 'landed'] },
  ],
});

/** The status that an issue or epic took at a position; unspecified where it left the board. */
export const MoveEntity = defineEntity({
  name: 'Move',
  // All are in the key, so that its index alone answers.
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    workspace: p.text().primary(),
    id: p.text().primary(),
    position: p.bigint('number').primary(),
    status: p.integer().primary().autoincrement(false),
  }),
});

export const ChatEntity = defineEntity({
  name: 'Chat',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    key: p.text().primary(),
    workspace: p.text(),
    /** Of its first request. */
    position: p.bigint('number'),
    /** Where its messages are. */
    box: p.text(),
    title: p.text(),
    archived: p.boolean(),
  }),
  indexes: [{ properties: ['generation', 'workspace', 'position'] }],
});

/** One row for a message's chat, and one for each user that it is addressed to. */
export const MessageEntity = defineEntity({
  name: 'Message',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    /** Stands for a chat, a user or the diary, in a workspace. */
    box: p.text().primary(),
    position: p.bigint('number').primary(),
    time: p.double(),
    /** The API's `ChatMessage`, encoded. */
    view: p.blob(),
  }),
});

export const DutyEntity = defineEntity({
  name: 'Duty',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    /** Workspace, kind and id of the aggregate, with dots between. */
    aggregate: p.text().primary(),
    service: p.text().primary(),
    dueAt: p.double(),
  }),
  indexes: [{ properties: ['generation', 'service', 'dueAt'] }],
});

/** A run that has ended. */
export const RunEntity = defineEntity({
  name: 'Run',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    position: p.bigint('number').primary(),
    workspace: p.text(),
    time: p.double(),
    epic: p.text(),
    member: p.text(),
    runtime: p.text(),
    tokens: p.double().nullable(),
    cost: p.double().nullable(),
    duration: p.double(),
  }),
  indexes: [{ properties: ['generation', 'workspace', 'time'] }],
});

export const ROW_ENTITIES = [
  IssueEntity,
  StatusCountEntity,
  MoveEntity,
  ChatEntity,
  MessageEntity,
  DutyEntity,
  RunEntity,
  TallyEntity,
  StayEntity,
  FailedDeliveryEntity,
];

export const ORM_OPTIONS = {
  entities: [CheckpointEntity, ...ROW_ENTITIES],
  discovery: { disableDynamicFileAccess: true },
  // Only native reads and writes are used, so there is no identity map to share by mistake.
  allowGlobalContext: true,
};

type Row<Entity> = Omit<InferEntity<Entity>, 'generation'>;

export type Checkpoint = InferEntity<typeof CheckpointEntity>;
export type RunRow = Row<typeof RunEntity>;
export type IssueRow = Row<typeof IssueEntity>;
export type MoveRow = Row<typeof MoveEntity>;
export type ChatRow = Row<typeof ChatEntity>;
export type MessageRow = Row<typeof MessageEntity>;
export type DutyRow = Row<typeof DutyEntity>;
