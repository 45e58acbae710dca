import { setTimeout } from 'node:timers/promises';
import { Refusal } from '@cadre/domain';
import { lock } from 'proper-lockfile';

const STALE_MS = 20_000;
const POLL_MS = 250;

/** Runs `work` while no other process does for this path. A dead holder's lock goes stale. */
export async function exclusively(
  path: string,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const lost = new AbortController();
  const onCompromised = (): void =>
    lost.abort(new Refusal('wrong_state', `another process took over ${path}: try again`));

  let release: (() => Promise<void>) | undefined;
  while (!release) {
    try {
      release = await lock(path, { realpath: false, stale: STALE_MS, onCompromised });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      await setTimeout(POLL_MS);
      signal?.throwIfAborted();
    }
  }
  try {
    await work(signal ? AbortSignal.any([signal, lost.signal]) : lost.signal);
  } finally {
    if (!lost.signal.aborted) await release();
  }
}
