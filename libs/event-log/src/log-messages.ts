import { toBinary } from '@bufbuild/protobuf';
import { jetStreamCode, LOG_STREAM, logSubject, WAKES_HEADER, type Bus } from '@cadre/bus';
import { CommitSchema, type Commit } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { headers, type MsgHdrs, type MsgRequest, type StoredMsg } from 'nats';

const WRONG_LAST_SEQUENCE = [10071, 10164];
const NO_MESSAGE = 10037;
const HEADER_ROOM = 1024;

export type MessageQuery = MsgRequest | { seq: number; next_by_subj: string };

/** A commit's bytes, if they fit in one message. */
export function encodeCommit(bus: Bus, commit: Commit): Uint8Array {
  const bytes = toBinary(CommitSchema, commit);
  const largest = (bus.connection.info?.max_payload ?? Infinity) - HEADER_ROOM;
  if (bytes.length > largest) {
    throw new Refusal(
      'over_limit',
      `over the limit for one commit: at most ${largest} bytes, by nats-server's max_payload`,
    );
  }
  return bytes;
}

export function subjectOf({ workspace, aggregateKind: kind, aggregateId: id }: Commit): string {
  return logSubject({ workspace, kind, id });
}

export function headersOf(commit: Commit): MsgHdrs {
  const head = headers();
  head.set(WAKES_HEADER, commit.wakes.join(','));
  return head;
}

export function missedExpectation(error: unknown): boolean {
  return WRONG_LAST_SEQUENCE.includes(jetStreamCode(error) ?? 0);
}

/** One message of the log's stream, never stale. */
export async function messageFromLeader(
  bus: Bus,
  query: MessageQuery,
): Promise<StoredMsg | undefined> {
  try {
    return await bus.manager.streams.getMessage(LOG_STREAM, query);
  } catch (error) {
    if (jetStreamCode(error) === NO_MESSAGE) return undefined;
    throw error;
  }
}
