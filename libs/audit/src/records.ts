import type { Plain, Record } from '@cadre/contracts';
import type { StoredCommit } from '@cadre/event-log';

const MESSAGE_BYTES = 1024 * 1024;

/** Commits as the API sends them, in groups that fit a gRPC client's usual limit. */
export function recordsOf(commits: readonly StoredCommit[]): Plain<Record>[][] {
  const groups: Plain<Record>[][] = [];
  let room = 0;
  for (const { position, bytes } of commits) {
    if (bytes.length > room) {
      groups.push([]);
      room = MESSAGE_BYTES;
    }
    groups.at(-1)?.push({ position: BigInt(position), bytes });
    room -= bytes.length;
  }
  return groups;
}
