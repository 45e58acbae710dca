import type { MessageInitShape } from '@bufbuild/protobuf';
import type { BlobStore } from '@cadre/bus';
import type { BackupResponseSchema } from '@cadre/contracts';
import type { CommitStore } from '@cadre/event-log';
import { LRUCache } from 'lru-cache';
import { blobsNamedIn, mayNameBlobs } from './blobs-named.js';
import { readWhole } from './read-through.js';
import { recordsOf } from './records.js';

export const BACKUP_FORMAT = 1;
const PIECE_BYTES = 1024 * 1024;

/**
 * The log up to its present end, each commit after the blobs that it names. Blobs are stored before
 * their commits and never change, so a backup is consistent however busy the services are.
 */
export async function* backupParts(
  store: CommitStore,
  blobs: BlobStore,
): AsyncGenerator<MessageInitShape<typeof BackupResponseSchema>> {
  const { position: end } = await store.head();
  const sent = new LRUCache<string, true>({ max: 10_000 });
  yield { part: { case: 'format', value: BACKUP_FORMAT } };
  for await (const batch of readWhole(store, {}, end)) {
    for (const { commit } of batch.filter(({ bytes }) => mayNameBlobs(bytes))) {
      const { workspace } = commit;
      for (const hash of blobsNamedIn(commit).filter((each) => !sent.has(workspace + each))) {
        sent.set(workspace + hash, true);
        const data = await blobs.find(workspace, hash);
        for (let start = 0; data && start < data.length; start += PIECE_BYTES) {
          const last = start + PIECE_BYTES >= data.length;
          yield {
            part: {
              case: 'blob',
              value: {
                workspace,
                data: data.subarray(start, start + PIECE_BYTES),
                hash: last ? hash : '',
              },
            },
          };
        }
      }
    }
    for (const records of recordsOf(batch)) yield { part: { case: 'commits', value: { records } } };
  }
  yield { part: { case: 'end', value: BigInt(end) } };
}
