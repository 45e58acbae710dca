import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import { WatchOutputResponseSchema, type Plain, type WatchOutputResponse } from '@cadre/contracts';
import type { Bus } from './bus.js';

/** By code points, so that no character is cut in two. */
const PIECE = /[^]{1,65536}/gu;

/** Shows a run's output to whoever watches now. The transcript is what is kept. */
export function publishOutput(
  bus: Bus,
  workspace: string,
  correlation: string,
  output: Plain<WatchOutputResponse>,
): void {
  if (!bus.connected) return;
  for (const [text] of output.text.matchAll(PIECE)) {
    const piece = create(WatchOutputResponseSchema, { ...output, text });
    bus.connection.publish(
      `cadre.output.${workspace}.${correlation}`,
      toBinary(WatchOutputResponseSchema, piece),
    );
  }
}

/** A reader that falls this far behind misses output rather than filling the gateway's memory. */
const BACKLOG = 1_000;

export async function* watchOutput(
  bus: Bus,
  workspace: string,
  correlation: string,
  signal: AbortSignal,
): AsyncGenerator<WatchOutputResponse> {
  const backlog: Uint8Array[] = [];
  let wake = (): void => undefined;
  const subscription = bus.connection.subscribe(`cadre.output.${workspace}.${correlation || '*'}`, {
    callback: (error, message) => {
      if (!error && backlog.length < BACKLOG) backlog.push(message.data);
      wake();
    },
  });
  signal.addEventListener('abort', () => wake());
  try {
    while (!signal.aborted) {
      const next = backlog.shift();
      if (next) yield fromBinary(WatchOutputResponseSchema, next);
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    subscription.unsubscribe();
  }
}
