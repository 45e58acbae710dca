import { setTimeout as sleep } from 'node:timers/promises';
import type { Scope } from '@cadre/bus';
import { Refusal } from '@cadre/domain';
import type { CommitStore, StoredCommit } from '@cadre/event-log';

const PATIENCE = { reads: 500, pauseMs: 20 };

/** The commits of a scope after one position and up to another, in batches. A replica that lags may lack the newest. */
export async function* readThrough(
  store: CommitStore,
  scope: Scope,
  after: number,
  upTo: number,
): AsyncGenerator<StoredCommit[]> {
  const readAfter = (position: number): Promise<StoredCommit[]> =>
    position < upTo ? store.read(scope, position) : Promise.resolve([]);
  for (let batch = await readAfter(after); batch.length > 0;) {
    // The server reads the next batch while the caller works on this one.
    const next = readAfter(batch.at(-1)?.position ?? upTo);
    next.catch(() => undefined);
    yield batch.filter((stored) => stored.position <= upTo);
    batch = await next;
  }
}

/** All of a scope's commits, up to `last`, which is the position of one of them. None is missed. */
export async function* readWhole(
  store: CommitStore,
  scope: Scope,
  last: number,
): AsyncGenerator<StoredCommit[]> {
  for (let [position, reads] = [0, 0]; ;) {
    for await (const batch of readThrough(store, scope, position, last)) {
      position = batch.at(-1)?.position ?? position;
      yield batch;
    }
    if (position >= last) return;
    if (++reads > PATIENCE.reads)
      throw new Refusal('unavailable', 'a replica of the log is far behind');
    await sleep(PATIENCE.pauseMs);
  }
}
