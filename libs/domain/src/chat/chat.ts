import type { Aggregate, Stamp } from '../aggregate.js';

/** A chat's messages are aggregates of their own, so that a chat never grows. */
export interface Chat extends Stamp {
  readonly archived: boolean;
}

export const chatAggregate: Aggregate<Chat> = {
  kind: 'chat',
  initial: (stamp) => ({ ...stamp, archived: false }),
  evolve: (chat, fact) => (fact.case === 'chatArchived' ? { ...chat, archived: true } : chat),
};

export interface PostedMessage extends Stamp {
  readonly correlation: string;
}

export const messageAggregate: Aggregate<PostedMessage> = {
  kind: 'message',
  initial: (stamp) => ({ ...stamp, correlation: stamp.id }),
  evolve: (message, fact) =>
    fact.case === 'messagePosted'
      ? { ...message, correlation: fact.value.plan || fact.value.issue }
      : message,
  correlation: (message) => message.correlation,
};
