import type { Stamp } from '@cadre/domain';
import { timeOf, type Folded, type StoredCommit } from '@cadre/event-log';

/** A point in the log's past. */
export interface Moment {
  readonly position: number;
  /** Milliseconds since 1970. */
  readonly time: number;
}

/**
 * Whether a commit is its aggregate's next, and was made by the moment. Services' clocks differ a
 * little, so once an aggregate has a commit past the moment, it takes no later one.
 */
export function isNextBy(
  moment: Moment,
  before: Folded<Stamp> | undefined,
  stored: StoredCommit,
): boolean {
  return (
    stored.position <= moment.position &&
    stored.commit.version === (before?.state.version ?? 0) + 1 &&
    timeOf(stored.commit) <= moment.time
  );
}
