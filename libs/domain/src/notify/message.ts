import type { Fact, Notice, Plain } from '@cadre/contracts';
import type { Aggregate, Stamp } from '../aggregate.js';

/** One notice on its way to one sink. */
export interface SinkDelivery {
  readonly sink: string;
  readonly stage: 'waiting' | 'sending' | 'given_up' | 'delivered' | 'dismissed';
  /** When its notice arose, or a user last retried it. */
  readonly askedAt: number;
  /** Attempts since then. */
  readonly attempts: number;
  /** When it is next tried. For an attempt under way, when that counts as lost. */
  readonly dueAt: number;
  /** Of the last attempt that failed. */
  readonly error: string;
  /** Addresses that have it already. */
  readonly reached: readonly string[];
}

export interface PostedMessage extends Stamp {
  readonly correlation: string;
  readonly notice?: Plain<Notice> | undefined;
  readonly deliveries: readonly SinkDelivery[];
}

/** One message, and its notice's way to the sinks. */
export const messageAggregate: Aggregate<PostedMessage> = {
  kind: 'message',
  initial: (stamp) => ({ ...stamp, correlation: stamp.id, deliveries: [] }),
  evolve,
  duties({ deliveries }) {
    const times = deliveries.filter(isUnderWay).map(({ dueAt }) => dueAt);
    return times.length > 0 ? [{ service: 'notifier', from: Math.min(...times) }] : [];
  },
  listeners: (_, facts) =>
    facts.some((fact) => fact.case === 'deliveryRequested' || fact.case === 'deliveryRetried')
      ? ['notifier']
      : [],
  correlation: (message) => message.correlation,
};

export function isUnderWay({ stage }: SinkDelivery): boolean {
  return stage === 'waiting' || stage === 'sending';
}

function evolve(message: PostedMessage, { case: type, value }: Fact): PostedMessage {
  const update = (sink: string, fields: Partial<SinkDelivery>): PostedMessage => ({
    ...message,
    deliveries: message.deliveries.map((each) =>
      each.sink === sink ? { ...each, ...fields } : each,
    ),
  });
  const before = (sink: string): SinkDelivery | undefined =>
    message.deliveries.find((each) => each.sink === sink);
  switch (type) {
    case 'messagePosted':
      return { ...message, correlation: value.plan || value.issue || message.id };
    case 'deliveryRequested': {
      const { notice, sinks } = value;
      const blank = { ...askedFor(notice?.timeMs ?? 0), error: '', reached: [] };
      return { ...message, notice, deliveries: sinks.map((sink) => ({ ...blank, sink })) };
    }
    case 'deliveryAttempted':
      return update(value.sink, {
        stage: 'sending',
        attempts: (before(value.sink)?.attempts ?? 0) + 1,
        dueAt: value.untilMs,
      });
    case 'deliverySucceeded':
      return update(value.sink, { stage: 'delivered' });
    case 'deliveryFailed':
      return update(value.sink, {
        stage: value.retryAtMs === undefined ? 'given_up' : 'waiting',
        dueAt: value.retryAtMs ?? 0,
        error: value.error,
        reached: [...(before(value.sink)?.reached ?? []), ...value.reached],
      });
    case 'deliveryRetried':
      return update(value.sink, askedFor(message.updatedAt));
    case 'deliveryDismissed':
      return update(value.sink, { stage: 'dismissed' });
    default:
      return message;
  }
}

/** Due at once, whatever the clock of the service that asked. */
function askedFor(askedAt: number): Pick<SinkDelivery, 'stage' | 'askedAt' | 'attempts' | 'dueAt'> {
  return { stage: 'waiting', askedAt, attempts: 0, dueAt: 0 };
}
