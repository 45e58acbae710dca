import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@cadre/domain';
import type { CommitStore, StoredCommit } from '@cadre/event-log';
import type { Database } from './database.js';
import { Generations } from './generations.js';
import { comesFrom } from './provenance.js';

/**
 * Fills a new generation from the log, and puts it into use once it has caught up with the old.
 * It carries on what an interrupted rebuild left, and shares the work with one that still runs.
 * Gives the position that the new rows have reached.
 */
export async function rebuild(
  database: Database,
  store: CommitStore,
  signal: AbortSignal,
): Promise<number> {
  const generations = new Generations(database, store);
  const [old, left] = await generations.checkpoints();
  const head = await store.head();
  const evenIfBehind = old !== undefined && !(await comesFrom(old, store));
  if (left && !(await comesFrom(left, store))) await generations.discard(left);
  const generation = (old?.generation ?? 0) + 1;
  await generations.begin(generation, head.identity);

  const read = readingAhead(store);
  for (;;) {
    if (signal.aborted) throw interrupted();
    const [inUse, next] = await generations.checkpoints();
    if (inUse && inUse.generation >= generation) {
      await generations.sweep();
      return inUse.position;
    }
    if (next?.log !== head.identity) throw interrupted();
    const batch = await read(next.position);
    const reached = await generations.advance(next, batch);
    const goal = Math.max(head.position, evenIfBehind ? 0 : (inUse?.position ?? 0));
    if (reached && reached.position >= goal)
      await generations.putIntoUse(reached, { evenIfBehind });
    if (batch.length === 0 || !reached) await sleep(20);
  }
}

/** Asks for the next batch while this one is worked on. */
function readingAhead(store: CommitStore): (after: number) => Promise<StoredCommit[]> {
  let ahead: { after: number; batch: Promise<StoredCommit[] | undefined> } | undefined;
  return async (after) => {
    const early = ahead?.after === after ? await ahead.batch : undefined;
    const batch = early?.length ? early : await store.read({}, after);
    const end = batch.at(-1)?.position;
    ahead = end ? { after: end, batch: store.read({}, end).catch(() => undefined) } : undefined;
    return batch;
  };
}

function interrupted(): Refusal {
  return new Refusal('unavailable', 'the rebuild was interrupted: ask again to carry it on');
}
