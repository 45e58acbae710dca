import { setTimeout as sleep } from 'node:timers/promises';
import type { Scope } from '@cadre/bus';
import { Refusal, type Aggregate, type Stamp } from '@cadre/domain';
import type { CommitStore, LogReader, StoredCommit } from './commit-store.js';
import { fold, type Folded } from './folded.js';

const STALE_READS = 50;
const POLL_MS = 1_000;

/** Folds an aggregate from what is known of it up to and including `target`, and reads what is not at hand. */
export async function replayTo<State extends Stamp>(
  store: CommitStore,
  aggregate: Aggregate<State>,
  known: Folded<State> | undefined,
  target: StoredCommit,
  atHand: readonly StoredCommit[] = [],
): Promise<Folded<State>> {
  const { workspace, aggregateId: id, version } = target.commit;
  let folded = known;
  for (const stored of atHand) {
    if (stored.position <= (folded?.position ?? 0)) continue;
    if (stored.position >= target.position) break;
    if (stored.commit.version !== (folded?.state.version ?? 0) + 1) break;
    folded = fold(aggregate, folded, stored);
  }
  for (let stale = 0; (folded?.state.version ?? 0) < version - 1;) {
    const read = await store.read({ workspace, kind: aggregate.kind, id }, folded?.position ?? 0);
    const earlier = read.filter(({ position }) => position < target.position);
    for (const stored of earlier) folded = fold(aggregate, folded, stored);
    if (earlier.length < read.length) break;
    if (read.length > 0) continue;
    if (++stale > STALE_READS)
      throw new Refusal('unavailable', 'a replica of the log is far behind');
    await sleep(20);
  }
  return fold(aggregate, folded, target);
}

/** Every commit after a position, in batches and in order, waiting for more until aborted. */
export async function* follow(
  store: LogReader,
  scope: Scope,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<StoredCommit[]> {
  let wake = (): void => undefined;
  const poll = setInterval(() => wake(), POLL_MS);
  const stopListening = store.onAppend(scope, () => wake());
  const onAbort = (): void => wake();
  signal.addEventListener('abort', onAbort);
  try {
    for (let position = after; !signal.aborted;) {
      // Armed before the read, so that an append during it is not slept through.
      const appended = new Promise<void>((resolve) => (wake = resolve));
      const batch = await store.read(scope, position);
      const last = batch.at(-1);
      if (last) {
        position = last.position;
        yield batch;
      } else await appended;
    }
  } finally {
    clearInterval(poll);
    stopListening();
    signal.removeEventListener('abort', onAbort);
  }
}
