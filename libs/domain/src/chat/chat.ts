import type { Fact } from '@cadre/contracts';
import type { Aggregate, Stamp } from '../aggregate.js';

/** A chat's messages are aggregates of their own, so that a chat never grows. */
export interface Chat extends Stamp {
  readonly archived: boolean;
  /** The orchestrator has handed out work here. */
  readonly handedOut: boolean;
}

export const chatAggregate: Aggregate<Chat> = {
  kind: 'chat',
  initial: (stamp) => ({ ...stamp, archived: false, handedOut: false }),
  evolve: (chat, fact) => ({
    ...chat,
    archived: chat.archived || fact.case === 'chatArchived',
    handedOut: chat.handedOut || fact.case === 'workHandedOut',
  }),
};

export function markHandedOut({ handedOut }: Chat): Fact[] {
  return handedOut ? [] : [{ case: 'workHandedOut', value: {} }];
}
