import type { MessageInitShape } from '@bufbuild/protobuf';
import type { BlobName, BlobStore } from '@cadre/bus';
import type { BackupResponseSchema } from '@cadre/contracts';
import type { CommitStore } from '@cadre/event-log';
import { LRUCache } from 'lru-cache';
import { blobsNamedIn, mayNameBlobs } from './blobs-named.js';
import { readWhole } from './read-through.js';
import { recordsOf } from './records.js';

export const BACKUP_FORMAT = 1;
const PIECE_BYTES = 1024 * 1024;

type Part = MessageInitShape<typeof BackupResponseSchema>;

/**
 * The log up to its present end, each commit after the blobs that it names. Blobs are stored before
 * their commits and never change, so a backup is consistent however busy the services are.
 */
export async function* backupParts(store: CommitStore, blobs: BlobStore): AsyncGenerator<Part> {
  const { position: end } = await store.head();
  const sent = new LRUCache<string, true>({ max: 10_000 });
  yield { part: { case: 'format', value: BACKUP_FORMAT } };
  for await (const batch of readWhole(store, {}, end)) {
    const unsent: BlobName[] = [];
    for (const { commit } of batch.filter(({ bytes }) => mayNameBlobs(bytes))) {
      const { workspace } = commit;
      for (const hash of blobsNamedIn(commit)) {
        if (!sent.has(workspace + hash)) unsent.push({ workspace, hash });
        sent.set(workspace + hash, true);
      }
    }
    for await (const { data, ...name } of blobs.findEach(unsent)) yield* piecesOf(name, data);
    for (const records of recordsOf(batch)) yield { part: { case: 'commits', value: { records } } };
  }
  yield { part: { case: 'end', value: BigInt(end) } };
}

/** Only the last piece bears the hash. */
function* piecesOf({ workspace, hash }: BlobName, data: Uint8Array): Generator<Part> {
  for (let start = 0; start < data.length; start += PIECE_BYTES) {
    const end = start + PIECE_BYTES;
    const value = {
      workspace,
      data: data.subarray(start, end),
      hash: end < data.length ? '' : hash,
    };
    yield { part: { case: 'blob', value } };
  }
}
