import type { IncomingMessage, RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { ErrorCode, type NatsConnection, NatsError } from 'nats';
import { ANSWER_TIMEOUT_MS, CHUNK_BYTES, subjectOf } from './exchange.js';

const MAX_BODY_BYTES = CHUNK_BYTES + 4096;

type Reply = readonly [status: number, body: string | Uint8Array];

/** Passes a pod's request to the worker that gave it its token. It keeps nothing between requests. */
export function relayTo(bus: NatsConnection): RequestListener {
  return (request, response) =>
    void relay(request, bus)
      .catch(failure)
      .then(([status, body]) => response.writeHead(status).end(body));
}

async function relay(request: IncomingMessage, bus: NatsConnection): Promise<Reply> {
  const token = /^Bearer (\S+)$/.exec(request.headers.authorization ?? '')?.[1];
  if (request.method !== 'POST' || !token) return [401, "this port serves only runs' pods\n"];
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    return [413, `a request names its length, of at most ${MAX_BODY_BYTES} bytes\n`];
  const body = await buffer(request);
  const { data } = await bus.request(subjectOf(token), body, { timeout: ANSWER_TIMEOUT_MS });
  return [200, data];
}

function failure(error: unknown): Reply {
  return error instanceof NatsError && error.code === (ErrorCode.NoResponders as string)
    ? [401, 'no live run has this token\n']
    : [503, "the run's worker does not answer\n"];
}
