import type { Errand, Plain } from '@cadre/contracts';
import { inTurn, type Aggregate, type Duty, type Stamp } from '../aggregate.js';
import { sessionMessages } from '../chat/diary.js';
import {
  NO_DELEGATION,
  type Brief,
  type DelegateReport,
  type Delegation,
  type Refused,
} from '../delegation/delegation.js';
import type { RunHistory } from '../runs/run-history.js';
import { evolveSession } from './evolve-session.js';

export interface HeldBrief {
  readonly brief: Brief;
  /** It goes into the next turn. */
  readonly ready: boolean;
  /** Turns that left it open, and turns that put it off for a delegate, issues or an action. */
  readonly leftOpen: number;
  readonly deferred: number;
  /** The member's words when it last put it off. */
  readonly note: string;
  readonly reports: readonly DelegateReport[];
  readonly refusals: readonly Refused[];
  readonly errands: readonly {
    readonly id: string;
    readonly action: string;
    readonly end?: { done: boolean; summary: string };
  }[];
}

/** A member's one session for briefs, whoever sends them. It keeps only what is open, and a bounded memory. */
export interface Session extends Stamp, RunHistory {
  readonly member: string;
  /** In the order of arrival. */
  readonly held: readonly HeldBrief[];
  /** The briefs of the live turn, or of the last one. */
  readonly batch: readonly string[];
  /** The plan or lone issue that the batch's first brief belongs to. */
  readonly account: string;
  readonly delegation: Delegation;
  readonly unfiled: readonly Plain<Errand>[];
  readonly outbox: readonly DelegateReport[];
  readonly memory: readonly {
    readonly author: string;
    readonly text: string;
    readonly localOnly: boolean;
  }[];
  /** Recently closed briefs, so that a late second delivery does not open one again. */
  readonly closed: readonly string[];
}

export const SESSION_PREFIX = 's';

export const decideSessionInTurn = inTurn(evolveSession);

export const sessionAggregate: Aggregate<Session> = {
  kind: 'session',
  initial: (stamp) => ({
    ...stamp,
    member: '',
    held: [],
    batch: [],
    account: '',
    delegation: NO_DELEGATION,
    unfiled: [],
    outbox: [],
    memory: [],
    closed: [],
    runs: [],
    runCount: 0,
  }),
  evolve: evolveSession,
  duties,
  listeners: (session, facts) => (sessionMessages(session, facts).length > 0 ? ['notifier'] : []),
  correlation: (session) => session.account || session.id,
};

function duties({ live, held, delegation, unfiled, outbox }: Session): Duty[] {
  const toPost = delegation.undelivered.length + unfiled.length + outbox.length > 0;
  if (toPost || (!live && held.some(({ ready }) => ready))) return [{ service: 'executor' }];
  return live ? [{ service: 'executor', from: 0 }] : [];
}

export function isSessionId(id: string): boolean {
  return id.startsWith(`${SESSION_PREFIX}-`);
}
