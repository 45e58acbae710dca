import type { Fact, Plain, Sink } from '@cadre/contracts';
import { quoted } from '../config/index.js';
import { Refusal } from '../refusal.js';
import type { Workspace } from '../workspace/workspace.js';
import { isUnderWay, type PostedMessage, type SinkDelivery } from './message.js';
import { sinkNamed } from './sink.js';

/** How a sink answered one attempt. */
export type SinkAnswer =
  | { readonly kind: 'taken' }
  | {
      readonly kind: 'failed';
      readonly error: string;
      /** The sink said that trying again is no use. */
      readonly final?: boolean;
      /** The sink asked to be left alone for this long. */
      readonly waitMs?: number;
      readonly reached?: readonly string[];
    };

const SECOND = 1_000;
const LONGEST_BACK_OFF_MS = 6 * 3_600 * SECOND;
/** Time for an attempt's outcome to be recorded, before another notifier takes it for lost. */
const RECORDING_MS = 5 * SECOND;

export function dueDeliveries({ deliveries }: PostedMessage, now: number): SinkDelivery[] {
  return deliveries.filter((delivery) => isUnderWay(delivery) && delivery.dueAt <= now);
}

export function failedDeliveries({ deliveries }: PostedMessage): SinkDelivery[] {
  return deliveries.filter(
    (delivery) => delivery.stage === 'given_up' || (isUnderWay(delivery) && delivery.error !== ''),
  );
}

export function deliveryTo(message: PostedMessage, sink: string): SinkDelivery | undefined {
  return message.deliveries.find((delivery) => delivery.sink === sink);
}

/** An attempt is claimed in the log, so that replicas do not both make it. */
export function beginAttempt(
  message: PostedMessage,
  workspace: Workspace,
  name: string,
  now: number,
): Fact[] {
  const delivery = dueDeliveries(message, now).find(({ sink }) => sink === name);
  if (!delivery) return [];
  const giveUp = (error: string): Fact[] => [
    { case: 'deliveryFailed', value: { sink: name, error, reached: [] } },
  ];
  if (workspace.restored || delivery.askedAt <= (workspace.reconciledAt ?? -Infinity))
    return giveUp('held back by a restore, since it may have been sent after the backup was made');
  const sink = sinkNamed(workspace.config, name);
  if (!sink) return giveUp('the sink is no longer in the config');
  const untilMs = now + sink.timeoutMs + RECORDING_MS;
  return [{ case: 'deliveryAttempted', value: { sink: name, untilMs } }];
}

/** `attempt` is the delivery as its claim left it. A late failure is ignored; a late success is not. */
export function endAttempt(
  message: PostedMessage,
  { name: sink, maxAttempts }: Plain<Sink>,
  attempt: SinkDelivery,
  answer: SinkAnswer,
  now: number,
): Fact[] {
  const delivery = deliveryTo(message, sink);
  if (answer.kind === 'taken')
    return delivery?.stage === 'delivered' ? [] : [{ case: 'deliverySucceeded', value: { sink } }];
  if (delivery?.stage !== 'sending' || delivery.dueAt !== attempt.dueAt) return [];

  const { error, final = false, waitMs = 0, reached = [] } = answer;
  const backOff = Math.min(SECOND * 4 ** (delivery.attempts - 1), LONGEST_BACK_OFF_MS);
  const retryAtMs =
    final || delivery.attempts >= maxAttempts ? undefined : now + Math.max(backOff, waitMs);
  return [{ case: 'deliveryFailed', value: { sink, error, retryAtMs, reached: [...reached] } }];
}

export function retryDelivery(message: PostedMessage, { config }: Workspace, sink: string): Fact[] {
  const { stage } = requireDelivery(message, sink);
  if (stage === 'delivered') throw new Refusal('wrong_state', 'that notice has been delivered');
  if (!sinkNamed(config, sink))
    throw new Refusal(
      'wrong_state',
      `the sink ${sink} is no longer in the config: put it back, or dismiss the delivery`,
    );
  return stage === 'sending' ? [] : [{ case: 'deliveryRetried', value: { sink } }];
}

export function dismissDelivery(message: PostedMessage, sink: string): Fact[] {
  const { stage } = requireDelivery(message, sink);
  return stage === 'delivered' || stage === 'dismissed'
    ? []
    : [{ case: 'deliveryDismissed', value: { sink } }];
}

export function deliveryId(message: string, sink: string): string {
  return `${message}:${sink}`;
}

export function parseDeliveryId(id: string): { message: string; sink: string } {
  const [, message, sink] = /^([^:]+):([^:]+)$/.exec(id) ?? [];
  if (!message || !sink) throw noSuchDelivery(id);
  return { message, sink };
}

function requireDelivery(message: PostedMessage, sink: string): SinkDelivery {
  const delivery = deliveryTo(message, sink);
  if (!delivery) throw noSuchDelivery(deliveryId(message.id, sink));
  return delivery;
}

function noSuchDelivery(id: string): Refusal {
  return new Refusal('not_found', `there is no delivery ${quoted(id)}; see cadre notify failed`);
}
