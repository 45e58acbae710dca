import type { DescMethod } from '@bufbuild/protobuf';
import { messageOf, Refusal, type RefusalCode } from '@cadre/domain';
import { headers, type Msg } from 'nats';
import { isOutage } from './nats-errors.js';

// A reply comes in frames, so that its size is not bound by the server's largest message.
const FRAME_BYTES = 512 * 1024;
const MORE = 'Cadre-More';
const ERROR = 'Cadre-Error';
const INTERNAL = 'internal';

export function requestSubject(method: DescMethod): string {
  return `cadre.call.${method.parent.name}.${method.name}`;
}

export function sendReply(request: Msg, reply: Uint8Array): void {
  let rest = reply;
  for (; rest.length > FRAME_BYTES; rest = rest.subarray(FRAME_BYTES)) {
    respond(request, rest.subarray(0, FRAME_BYTES), MORE, 'true');
  }
  request.respond(rest);
}

export function sendError(request: Msg, error: unknown): void {
  const fallback = isOutage(error) ? 'unavailable' : INTERNAL;
  respond(
    request,
    Buffer.from(messageOf(error)),
    ERROR,
    error instanceof Refusal ? error.code : fallback,
  );
}

/** Takes one reply's frames, and gives it whole with the last. */
export function replyReader(): (frame: Msg) => Uint8Array | undefined {
  const parts: Uint8Array[] = [];
  return (frame) => {
    const code = frame.headers?.get(ERROR);
    if (code === INTERNAL) throw new Error(frame.string());
    if (code) throw new Refusal(code as RefusalCode, frame.string());
    parts.push(frame.data);
    return frame.headers?.has(MORE) ? undefined : Buffer.concat(parts);
  };
}

function respond(request: Msg, data: Uint8Array, header: string, value: string): void {
  const head = headers();
  head.set(header, value);
  request.respond(data, { headers: head });
}
