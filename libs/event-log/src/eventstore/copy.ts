import { fromBinary } from '@bufbuild/protobuf';
import {
  LOG_STREAM,
  messageFromLeader,
  type Bus,
  type MessageQuery,
  type StreamMessage,
} from '@cadre/bus';
import { CommitSchema } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { headersOf, storeAt } from '../log-messages.js';

/** Says where a message's original is. That of the last message is the relay's checkpoint. */
const ORIGINAL_HEADER = 'Cadre-Original';

/** An event's id and its position in `$all`. */
export interface Place {
  readonly id: string;
  readonly commit: bigint;
  readonly prepare: bigint;
}

/** A commit as EventStoreDB has it. */
export interface Original {
  readonly place: Place;
  readonly revision: number;
  readonly bytes: Uint8Array;
}

export interface Copied extends Original {
  readonly position: number;
  readonly subject: string;
}

/** The log's JetStream stream, as a copy of the commits in EventStoreDB. */
export class Copy {
  constructor(private readonly bus: Bus) {}

  last(): Promise<Copied | undefined> {
    return this.find({ last_by_subj: '>' });
  }

  async find(query: MessageQuery): Promise<Copied | undefined> {
    const message = await messageFromLeader(this.bus, LOG_STREAM, query);
    return message && copied(message);
  }

  /**
   * Adds the commits that follow a position, unless another relay does. Each expects the position
   * before it, so none can be stored twice or out of turn.
   */
  async extend(position: number, [first, ...rest]: readonly Original[]): Promise<boolean> {
    if (!first) return true;
    if (!(await this.publish(position, first))) return false;
    const stored = await Promise.all(rest.map((each, at) => this.publish(position + 1 + at, each)));
    return stored.every(Boolean);
  }

  private async publish(after: number, { place, revision, bytes }: Original): Promise<boolean> {
    const commit = fromBinary(CommitSchema, bytes);
    const headers = headersOf(commit);
    headers.set(ORIGINAL_HEADER, [place.id, place.commit, place.prepare, revision].join(' '));
    return storeAt(this.bus, { position: after + 1, commit, bytes }, headers);
  }
}

/** A commit that was appended to the copy itself would fork the log. */
export async function refuseCopy(bus: Bus): Promise<void> {
  const last = await messageFromLeader(bus, LOG_STREAM, { last_by_subj: '>' });
  if (last?.header(ORIGINAL_HEADER)) {
    throw new Refusal(
      'wrong_state',
      'the log is in EventStoreDB, and NATS holds only its copy: set CADRE_EVENTSTORE_URL',
    );
  }
}

function copied({ seq, subject, header, data }: StreamMessage): Copied {
  const [id, commit, prepare, revision] = header(ORIGINAL_HEADER).split(' ');
  if (!id || !commit || !prepare) {
    throw new Refusal(
      'wrong_state',
      'NATS holds a log of its own: unset CADRE_EVENTSTORE_URL, or use an empty NATS with it',
    );
  }
  const place = { id, commit: BigInt(commit), prepare: BigInt(prepare) };
  return { position: seq, subject, place, revision: Number(revision), bytes: data };
}
