import { hash } from 'node:crypto';
import { Refusal } from '@cadre/domain';
import { headers, nuid, type ObjectInfo } from 'nats';
import type { Bus } from './bus.js';
import { EXPECTED_HEADER, messageFromLeader, storeMessage } from './stream-messages.js';

// Objects in the object store's own layout. The client would create a consumer for every read,
// which is work for a whole cluster, and would hash every byte in JavaScript.

export const BUCKET = 'cadre-blobs';
const STREAM = `OBJ_${BUCKET}`;
const CHUNK_BYTES = 512 * 1024;

type Info = Pick<ObjectInfo, 'nuid' | 'chunks' | 'digest' | 'deleted'>;
type StoredInfo = Info & { seq: number };

/** For a name that stands for its content: an object that is there already is left alone. */
export async function writeObject(bus: Bus, name: string, data: Uint8Array): Promise<void> {
  const before = await infoOf(bus, name);
  if (before && !before.deleted) return;
  const id = nuid.next();
  const chunks = Math.ceil(data.length / CHUNK_BYTES);
  const discard = (): Promise<unknown> =>
    bus.manager.streams.purge(STREAM, { filter: chunkSubject(id) });
  try {
    for (let start = 0; start < data.length; start += CHUNK_BYTES)
      await storeMessage(bus, chunkSubject(id), data.subarray(start, start + CHUNK_BYTES));
  } catch (error) {
    await discard().catch(() => undefined);
    throw error;
  }

  const info = {
    bucket: BUCKET,
    name,
    nuid: id,
    size: data.length,
    chunks,
    mtime: new Date().toISOString(),
    digest: digestOf(data),
  };
  const head = headers();
  head.set(EXPECTED_HEADER, String(before?.seq ?? 0));
  if (before) head.set('Nats-Rollup', 'sub');
  if ((await storeMessage(bus, infoSubject(name), JSON.stringify(info), head)) !== 'conflict')
    return;
  // Another writer was first. A second copy would outlive the erasing of theirs.
  await discard();
  return writeObject(bus, name, data);
}

/** Undefined for an object that was deleted, or never stored. */
export async function readObject(bus: Bus, name: string): Promise<Uint8Array | undefined> {
  return contentOf(bus, name, await infoOf(bus, name));
}

/** Reads no more than one chunk. */
export async function readSmallObject(
  bus: Bus,
  name: string,
): Promise<Uint8Array | 'large' | undefined> {
  const info = await infoOf(bus, name);
  return info && info.chunks > 1 ? 'large' : contentOf(bus, name, info);
}

async function contentOf(
  bus: Bus,
  name: string,
  info: StoredInfo | undefined,
): Promise<Uint8Array | undefined> {
  if (!info || info.deleted) return undefined;
  const chunks: Buffer[] = [];
  for (let seq = 0; chunks.length < info.chunks;) {
    const query = { seq: seq + 1, next_by_subj: chunkSubject(info.nuid) };
    const chunk = await messageFromLeader(bus, STREAM, query);
    if (!chunk) break;
    chunks.push(chunk.data);
    seq = chunk.seq;
  }
  const data = Buffer.concat(chunks);
  if (digestOf(data) === info.digest) return data;
  if ((await infoOf(bus, name))?.seq !== info.seq) return readObject(bus, name);
  throw new Refusal('invalid', `the stored blob ${name} is damaged`);
}

async function infoOf(bus: Bus, name: string): Promise<StoredInfo | undefined> {
  const message = await messageFromLeader(bus, STREAM, { last_by_subj: infoSubject(name) });
  return message && { seq: message.seq, ...(JSON.parse(message.data.toString()) as Info) };
}

function infoSubject(name: string): string {
  return `$O.${BUCKET}.M.${padded(Buffer.from(name).toString('base64url'))}`;
}

function chunkSubject(id: string): string {
  return `$O.${BUCKET}.C.${id}`;
}

function digestOf(data: Uint8Array): string {
  return `SHA-256=${padded(hash('sha256', data, 'base64url'))}`;
}

function padded(base64: string): string {
  return base64.padEnd(Math.ceil(base64.length / 4) * 4, '=');
}
