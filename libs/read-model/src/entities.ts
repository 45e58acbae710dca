import { defineEntity, type InferEntity } from '@mikro-orm/core';

/** Raise this when a table or a stored view changes: the read model is then rebuilt from the log. */
export const SCHEMA_VERSION = 1;

export const CheckpointEntity = defineEntity({
  name: 'Checkpoint',
  properties: (p) => ({
    /** The identity of the log that the rows come from. */
    log: p.string().primary(),
    position: p.bigint('number'),
  }),
});

export const IssueEntity = defineEntity({
  name: 'Issue',
  properties: (p) => ({
    key: p.string().primary(),
    workspace: p.string(),
    /** Where it first appeared in the log. Lists go by this. */
    position: p.bigint('number'),
    status: p.integer(),
    source: p.string(),
    assignee: p.string(),
    parent: p.string(),
    needsPerson: p.boolean(),
    /** The API's `Issue`, encoded. */
    view: p.blob(),
  }),
  indexes: [
    { properties: ['workspace', 'position'] },
    { properties: ['workspace', 'status', 'position'] },
    { properties: ['workspace', 'needsPerson', 'position'] },
    { properties: ['workspace', 'parent', 'position'] },
  ],
});

/** One row for a message's chat, and one for each user that it is addressed to. */
export const MessageEntity = defineEntity({
  name: 'Message',
  properties: (p) => ({
    /** The workspace, and then a chat's id, `@` and a user's name, or `#diary`. */
    box: p.text().primary(),
    position: p.bigint('number').primary(),
    time: p.bigint('number'),
    /** The API's `ChatMessage`, encoded. */
    view: p.blob(),
  }),
});

export const DutyEntity = defineEntity({
  name: 'Duty',
  properties: (p) => ({
    /** Workspace, kind and id of the aggregate, with dots between. */
    aggregate: p.string().primary(),
    service: p.string().primary(),
    dueAt: p.bigint('number'),
  }),
  indexes: [{ properties: ['service', 'dueAt'] }],
});

/** A run that has ended. */
export const RunEntity = defineEntity({
  name: 'Run',
  properties: (p) => ({
    position: p.bigint('number').primary(),
    workspace: p.string(),
    time: p.bigint('number'),
    epic: p.string(),
    member: p.string(),
    runtime: p.string(),
    tokens: p.bigint('number').nullable(),
    cost: p.double().nullable(),
    duration: p.bigint('number'),
  }),
  indexes: [{ properties: ['workspace', 'time'] }],
});

export type RunRow = InferEntity<typeof RunEntity>;
export type IssueRow = InferEntity<typeof IssueEntity>;
export type MessageRow = InferEntity<typeof MessageEntity>;
export type DutyRow = InferEntity<typeof DutyEntity>;
