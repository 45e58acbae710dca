import type { CommitStore, LogHead } from '@cadre/event-log';
import type { Checkpoint } from './entities.js';

/** Rows from another log, or from beyond this one's end, would be wrong for ever. */
export function isWithin({ log, position }: Checkpoint, head: LogHead): boolean {
  return log === head.identity && position <= head.position;
}

/** Also notices a log that was set back to a backup and has grown again since. */
export async function comesFrom(checkpoint: Checkpoint, store: CommitStore): Promise<boolean> {
  if (!isWithin(checkpoint, await store.head())) return false;
  if (checkpoint.position === 0) return true;
  const [last] = await store.read({}, checkpoint.position - 1);
  return last === undefined || last.commit.id === checkpoint.lastCommit;
}
