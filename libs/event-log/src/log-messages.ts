import { toBinary } from '@bufbuild/protobuf';
import { logSubject, storeMessage, WAKES_HEADER, type Bus } from '@cadre/bus';
import { CommitSchema, type Commit } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { headers, type MsgHdrs } from 'nats';
import type { StoredCommit } from './commit-store.js';

const HEADER_ROOM = 1024;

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

/** Stores a commit of another log at its own position. False unless this log ends just before that. */
export async function storeAt(
  bus: Bus,
  { position, commit, bytes }: StoredCommit,
  head = headersOf(commit),
): Promise<boolean> {
  head.set('Nats-Expected-Last-Sequence', String(position - 1));
  return (await storeMessage(bus, subjectOf(commit), bytes, head)) !== 'conflict';
}
