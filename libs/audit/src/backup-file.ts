import { createReadStream, createWriteStream } from 'node:fs';
import { link, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';

import { createGunzip, createGzip } from 'node:zlib';
import { sizeDelimitedDecodeStream, sizeDelimitedEncode } from '@bufbuild/protobuf/wire';
import { BackupResponseSchema, type BackupResponse } from '@cadre/contracts';
import { messageOf, Refusal } from '@cadre/domain';
import { BACKUP_FORMAT } from './backup.js';
import { sha256 } from '@cadre/event-log';

export interface BackupSize {
  commits: number;
  blobs: number;
}

export type BackupItem =
  | { readonly kind: 'commit'; readonly position: number; readonly bytes: Uint8Array }
  | { readonly kind: 'blob'; readonly workspace: string; readonly data: Uint8Array };

/** The file appears only once it is whole and has been read back, and never in place of another. */
export async function writeBackup(
  file: string,
  parts: AsyncIterable<BackupResponse>,
): Promise<BackupSize> {
  const draft = `${file}.${process.pid}.part`;
  async function* encoded(): AsyncGenerator<Uint8Array> {
    for await (const part of parts) yield sizeDelimitedEncode(BackupResponseSchema, part);
  }
  try {
    await pipeline(encoded, createGzip(), createWriteStream(draft, { mode: 0o600, flush: true }));
    const size = await checkBackup(draft);
    await link(draft, file);
    return size;
  } finally {
    await rm(draft, { force: true });
  }
}

export async function checkBackup(file: string): Promise<BackupSize> {
  const size = { commits: 0, blobs: 0 };
  for await (const { kind } of readBackup(file)) size[`${kind}s`]++;
  return size;
}

/** Refuses a file that is cut short, damaged, or of a later format. */
export async function* readBackup(file: string): AsyncGenerator<BackupItem> {
  const unzipped = createGunzip();
  // An error in either stream comes out of the last.
  pipeline(createReadStream(file), unzipped).catch(() => undefined);
  try {
    yield* itemsOf(sizeDelimitedDecodeStream(BackupResponseSchema, unzipped));
  } catch (error) {
    throw new Refusal('invalid', `${file} is not a whole backup: ${messageOf(error)}`);
  }
}

async function* itemsOf(parts: AsyncIterable<BackupResponse>): AsyncGenerator<BackupItem> {
  let [format, position, end] = [0, 0, -1];
  let pieces: Uint8Array[] = [];
  for await (const { part } of parts) {
    if (part.case === 'format') format = part.value;
    if (format !== BACKUP_FORMAT)
      throw new Error(`its format is ${format}, and this version of Cadre reads ${BACKUP_FORMAT}`);
    if (part.case === 'end') end = Number(part.value);
    for (const record of part.case === 'commits' ? part.value.records : []) {
      if (Number(record.position) !== ++position) throw new Error(`it lacks position ${position}`);
      yield { kind: 'commit', position, bytes: record.bytes };
    }
    if (part.case !== 'blob') continue;
    pieces.push(part.value.data);
    if (part.value.hash === '') continue;
    const data = Buffer.concat(pieces);
    pieces = [];
    if (sha256(data) !== part.value.hash) throw new Error(`the blob ${part.value.hash} is damaged`);
    yield { kind: 'blob', workspace: part.value.workspace, data };
  }
  if (end !== position) throw new Error('it ends early');
}
