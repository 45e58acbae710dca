import { fromBinary } from '@bufbuild/protobuf';
import type { BlobStore } from '@cadre/bus';
import { CommitSchema } from '@cadre/contracts';
import { markRestored, Refusal, workspaceAggregate, workspaceRef } from '@cadre/domain';
import type { Cause, CommitStore, EventLog, StoredCommit } from '@cadre/event-log';
import { readBackup } from './backup-file.js';
import { readWhole } from './read-through.js';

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

  for await (const item of readBackup(file)) {
    if (item.kind === 'blob') {
      await blobs.put(item.workspace, item.data);
      continue;
    }
    const commit = fromBinary(CommitSchema, item.bytes);
    const aggregate = {
      workspace: commit.workspace,
      kind: commit.aggregateKind,
      id: commit.aggregateId,
    };
    if (aggregate.kind === 'workspace') workspaces.add(aggregate.workspace);
    const expected = async (): Promise<number> =>
      commit.version === 1 ? 0 : ((await store.last(aggregate))?.position ?? 0);
    const stored =
      item.position <= head
        ? (await present.next()).value
        : await store.append(commit, await expected());
    if (
      !stored ||
      stored === 'conflict' ||
      stored.position !== item.position ||
      Buffer.compare(stored.bytes, item.bytes) !== 0
    )
      throw inUse;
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
