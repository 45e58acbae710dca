import { ReadCommit, type BlobStore } from '@cadre/bus';
import { markRestored, Refusal, workspaceAggregate, workspaceRef } from '@cadre/domain';
import {
  JetStreamStore,
  type Cause,
  type CommitStore,
  type EventLog,
  type StoredCommit,
} from '@cadre/event-log';
import { readBackup, type BackupItem } from './backup-file.js';
import { readWhole } from './read-through.js';

/** Few enough that a slow disk takes them all within a request's time. */
const AT_ONCE = { items: 100, bytes: 4 * 1024 * 1024 };

/**
 * Fills an empty log from a backup, at the same positions and with the same bytes, so that its
 * checkpoints still hold. A restore that was cut short carries on when it is run again.
 */
export async function restoreBackup(
  file: string,
  log: EventLog,
  blobs: BlobStore,
  cause: Cause,
): Promise<string[]> {
  const { store } = log;
  const { position: head } = await store.head();
  const inUse = new Refusal(
    'wrong_state',
    'the log already holds other commits: restore only into an empty one, with no service running',
  );
  const present = oneByOne(store, head);
  const workspaces = new Set<string>();

  for await (const group of inGroups(readBackup(file))) {
    await Promise.all(
      group
        .filter((item) => item.kind === 'blob')
        .map(({ workspace, data }) => blobs.put(workspace, data)),
    );
    const missing: StoredCommit[] = [];
    for (const { position, bytes } of group.filter((item) => item.kind === 'commit')) {
      const saved = new ReadCommit(position, bytes);
      if (saved.commit.aggregateKind === 'workspace') workspaces.add(saved.commit.workspace);
      if (position > head) missing.push(saved);
      else if (!isSame(saved, (await present.next()).value)) throw inUse;
    }
    const fits =
      store instanceof JetStreamStore ? store.extend(missing) : appendInTurn(store, missing);
    if (!(await fits)) throw inUse;
  }
  for await (const { commit } of present) {
    if (commit.events[0]?.kind.case !== 'workspaceRestored') throw inUse;
  }

  for (const workspace of workspaces)
    await log.change(workspaceAggregate, workspaceRef(workspace), cause, markRestored);
  return [...workspaces];
}

async function* oneByOne(
  store: CommitStore,
  head: number,
): AsyncGenerator<StoredCommit, undefined> {
  for await (const batch of readWhole(store, {}, head)) yield* batch;
}

async function* inGroups(items: AsyncIterable<BackupItem>): AsyncGenerator<BackupItem[]> {
  let [group, bytes]: [BackupItem[], number] = [[], 0];
  for await (const item of items) {
    group.push(item);
    bytes += (item.kind === 'blob' ? item.data : item.bytes).length;
    if (group.length < AT_ONCE.items && bytes < AT_ONCE.bytes) continue;
    yield group;
    [group, bytes] = [[], 0];
  }
  yield group;
}

/** For a store that cannot be told a commit's position, and so could put one ahead of its turn. */
async function appendInTurn(
  store: CommitStore,
  commits: readonly StoredCommit[],
): Promise<boolean> {
  for (const saved of commits) {
    const { workspace, aggregateKind: kind, aggregateId: id, version } = saved.commit;
    const before = version === 1 ? undefined : await store.last({ workspace, kind, id });
    const stored = await store.append(saved.commit, before?.position ?? 0);
    if (stored === 'conflict' || !isSame(saved, stored)) return false;
  }
  return true;
}

function isSame(saved: StoredCommit, stored: StoredCommit | undefined): boolean {
  return stored?.position === saved.position && Buffer.compare(stored.bytes, saved.bytes) === 0;
}
