import type { Plain, Sink } from '@cadre/contracts';
import { Refusal, type SinkAnswer } from '@cadre/domain';
import prettyMs from 'pretty-ms';
import type { Letter } from './letter.js';

/** One attempt, within the sink's time limit. It never throws, and its answer holds no secret. */
export async function send(sink: Plain<Sink>, letter: Letter): Promise<SinkAnswer> {
  const timeLimit = AbortSignal.timeout(sink.timeoutMs);
  const signal = AbortSignal.any([letter.signal, timeLimit]);
  try {
    return await sendTo(sink, { ...letter, signal });
  } catch (error) {
    if (letter.signal.aborted) return { kind: 'failed', error: 'the notifier was stopped' };
    const late = timeLimit.aborted && `it gave no answer in ${prettyMs(sink.timeoutMs)}`;
    return { kind: 'failed', error: late || causeOf(error) };
  }
}

/** Each kind is loaded on first use, so that a deployment with no sinks spends no memory on them. */
async function sendTo({ kind }: Plain<Sink>, letter: Letter): Promise<SinkAnswer> {
  switch (kind.case) {
    case 'webhook':
      return (await import('./webhook.js')).sendWebhook(kind.value, letter);
    case 'slack':
      return (await import('./slack.js')).sendToSlack(kind.value, letter);
    case 'email':
      return (await import('./email.js')).sendEmail(kind.value, letter);
    case undefined:
      throw new Refusal('invalid', 'its type is from a newer version of Cadre');
  }
}

/** An error's message may name a secret URL, so only its code is told. */
function causeOf(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  const { code, name } = error as NodeJS.ErrnoException;
  return `the connection failed (${code ?? name})`;
}
