import { createHash, randomUUID } from 'node:crypto';
import type { Commit } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import type { AllStreamRecordedEvent } from '@eventstore/db-client';
import type { Connection, NewEvent } from './connection.js';
import type { Original, Place } from './copy.js';

const AGGREGATES = 'cadre-';
const PARTS = 'cadre_parts-';
const IDENTITY = 'cadre_identity';
const WHOLE = 'CadreCommit';
/** Its data is the number of its parts, which are in a stream of their own. */
const IN_PARTS = 'CadreCommitInParts';
/** With its type, an event of this size is within the 1 MiB that a server takes in one append. */
const PART_BYTES = 1_000_000;

export interface Found {
  readonly commits: Original[];
  /** The last event looked at, whoever wrote it. */
  readonly end: Place | undefined;
  readonly isLast: boolean;
}

/** How commits lie in EventStoreDB: a stream per aggregate, and an event per commit. */
export class CommitStreams {
  constructor(private readonly connection: Connection) {}

  /** Made by whoever comes first. */
  async identity(): Promise<string> {
    const event = { id: randomUUID(), type: 'CadreLogBegan', data: new Uint8Array() };
    if (await this.connection.append(IDENTITY, 0, event)) return event.id;
    return (await this.required(IDENTITY, 0)).id;
  }

  /** Stores a commit unless another has its revision. A repeat is harmless. */
  async append(commit: Commit, bytes: Uint8Array, revision: number): Promise<void> {
    const stream = `${AGGREGATES}${commit.workspace}.${commit.aggregateKind}.${commit.aggregateId}`;
    const id = uuidOf(bytes);
    const event =
      bytes.length <= PART_BYTES
        ? { id, type: WHOLE, data: bytes }
        : await this.storeParts(id, bytes);
    await this.connection.append(stream, revision, event);
  }

  /** The next commits in the order of `$all`. Undefined if that event is not at that place. */
  async after(place: Place | undefined): Promise<Found | undefined> {
    const { events, isLast } = await this.connection.readAll(place);
    if (place && events.shift()?.id !== place.id) return undefined;
    const commits: Original[] = [];
    for (const event of events) {
      if (!event.streamId.startsWith(AGGREGATES) || ![WHOLE, IN_PARTS].includes(event.type))
        continue;
      const bytes = await this.bytesOf(event);
      commits.push({ place: placeOf(event), revision: Number(event.revision), bytes });
    }
    const last = events.at(-1);
    return { commits, end: last ? placeOf(last) : place, isLast };
  }

  /** Gives the event that names the parts. They count only once that is stored. */
  private async storeParts(id: string, bytes: Uint8Array): Promise<NewEvent> {
    const count = Math.ceil(bytes.length / PART_BYTES);
    for (let part = 0; part < count; part++) {
      const data = bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES);
      const event = { id: uuidOf(`${id}/${part}`), type: 'CadreCommitPart', data };
      if (!(await this.connection.append(PARTS + id, part, event))) throw damaged(PARTS + id);
    }
    return { id, type: IN_PARTS, data: Buffer.from(String(count)) };
  }

  private async bytesOf({ id, type, data }: AllStreamRecordedEvent): Promise<Uint8Array> {
    if (type === WHOLE) return data as Uint8Array;
    const count = Number(new TextDecoder().decode(data as Uint8Array));
    const parts: Uint8Array[] = [];
    while (parts.length < count)
      parts.push((await this.required(PARTS + id, parts.length)).data as Uint8Array);
    return Buffer.concat(parts);
  }

  private async required(stream: string, revision: number): Promise<{ id: string; data: unknown }> {
    const event = await this.connection.eventAt(stream, revision);
    if (event) return event;
    throw damaged(stream);
  }
}

function placeOf({ id, position }: AllStreamRecordedEvent): Place {
  return { id, ...position };
}

function uuidOf(content: Uint8Array | string): string {
  const digits = createHash('sha256').update(content).digest('hex');
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

function damaged(stream: string): Refusal {
  return new Refusal('wrong_state', `the stream ${stream} in EventStoreDB is not as Cadre left it`);
}
