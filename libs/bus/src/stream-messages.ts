import { MsgHdrsImpl, NatsError, type ApiError, type MsgHdrs, type Payload } from 'nats';
import type { Bus } from './bus.js';

const TIMEOUT_MS = 5_000;
const WRONG_LAST_SEQUENCE = [10071, 10164];
const NO_MESSAGE = [10037];

export type MessageQuery = { last_by_subj: string } | { seq: number; next_by_subj?: string };

/** Holds a message back unless its subject's last is at this place in the stream, which is 0 for none. */
export const EXPECTED_HEADER = 'Nats-Expected-Last-Subject-Sequence';

export interface StreamMessage {
  readonly seq: number;
  readonly subject: string;
  readonly data: Buffer;
  readonly header: (name: string) => string;
}

/** Gives the message's place in its stream, unless what its headers expect is not so. */
export async function storeMessage(
  bus: Bus,
  subject: string,
  data: Payload,
  headers?: MsgHdrs,
): Promise<number | 'conflict'> {
  const ack = await ask<{ seq: number }>(bus, subject, data, WRONG_LAST_SEQUENCE, headers);
  return ack?.seq ?? 'conflict';
}

/** One message of a stream, never stale. */
export async function messageFromLeader(
  bus: Bus,
  stream: string,
  query: MessageQuery,
): Promise<StreamMessage | undefined> {
  const found = await ask<{
    message: { seq: number; subject: string; data?: string; hdrs?: string };
  }>(bus, `$JS.API.STREAM.MSG.GET.${stream}`, JSON.stringify(query), NO_MESSAGE);
  if (!found) return undefined;
  const { seq, subject, data = '', hdrs = '' } = found.message;
  const header = (name: string): string =>
    MsgHdrsImpl.decode(Buffer.from(hdrs, 'base64')).get(name);
  return { seq, subject, data: Buffer.from(data, 'base64'), header };
}

/** Undefined for one of the errors that are answers like any other. */
async function ask<Answer>(
  bus: Bus,
  subject: string,
  data: Payload,
  usual: readonly number[],
  headers?: MsgHdrs,
): Promise<Answer | undefined> {
  const answer = await bus.inbox.ask(subject, data, { headers, timeoutMs: TIMEOUT_MS }, (reply) =>
    reply.json<Answer & { error?: ApiError }>(),
  );
  const { error } = answer;
  if (!error) return answer;
  if (usual.includes(error.err_code ?? 0)) return undefined;
  throw Object.assign(new NatsError(error.description, String(error.code)), { api_error: error });
}
