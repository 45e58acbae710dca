import { createHmac } from 'node:crypto';
import { nameOf, NoticeKind, type Plain, type WebhookSink } from '@cadre/contracts';
import { Refusal, type SinkAnswer } from '@cadre/domain';
import { secretIn, type Letter } from './letter.js';
import { postJson, urlIn } from './post-json.js';

/** Standard Webhooks asks for at least 24 bytes, which are 32 digits of base64. */
const SECRET = /^(?:whsec_)?([A-Za-z0-9+/]{32,}={0,2})$/;

export function sendWebhook(sink: Plain<WebhookSink>, letter: Letter): Promise<SinkAnswer> {
  const { id } = letter.notice;
  const body = JSON.stringify(payloadOf(letter));
  const timestamp = String(Math.floor(Date.now() / 1_000));
  const signatures = keysIn(letter, sink.secretEnv).map(
    (key) =>
      `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`,
  );
  return postJson(
    sink.urlEnv ? urlIn(letter, sink.urlEnv) : new URL(sink.url),
    body,
    { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures.join(' ') },
    letter.signal,
  );
}

function payloadOf({ workspace, notice, link }: Letter): object {
  const { id, kind, timeMs, text, issue, plan, chat, sources, labels, addressedTo } = notice;
  return {
    type: `notice.${nameOf(NoticeKind, kind)}`,
    timestamp: new Date(timeMs).toISOString(),
    data: {
      id,
      workspace,
      text,
      url: link || null,
      issue: issue || null,
      plan: plan || null,
      chat: chat || null,
      sources,
      labels,
      addressed_to: addressedTo,
    },
  };
}

/** There are two while one replaces the other. */
function keysIn(letter: Letter, name: string): Buffer[] {
  return secretIn(letter, name)
    .split(/\s+/)
    .map((secret) => {
      const digits = SECRET.exec(secret)?.[1];
      if (digits) return Buffer.from(digits, 'base64');
      throw new Refusal(
        'invalid',
        `${name} does not hold a signing secret; make one with: echo whsec_$(openssl rand -base64 32)`,
      );
    });
}
