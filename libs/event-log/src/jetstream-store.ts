import {
  announcementSubject,
  EXPECTED_HEADER,
  isOutage,
  LOG_STREAM,
  logSubject,
  messageFromLeader,
  ReadCommit,
  retried,
  storeMessage,
  type Bus,
  type MessageQuery,
  type Scope,
} from '@cadre/bus';
import type { Commit } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import type { Msg } from 'nats';
import type { CommitStore, LogHead, StoredCommit } from './commit-store.js';
import { encodeCommit, headersOf, storeAt, subjectOf } from './log-messages.js';

const END_OF_BATCH = 204;
const NOTHING_THERE = 404;

/** The log as one JetStream stream, with a subject per aggregate. */
export class JetStreamStore implements CommitStore {
  constructor(private readonly bus: Bus) {}

  async append(commit: Commit, expected: number): Promise<StoredCommit | 'conflict'> {
    const bytes = encodeCommit(this.bus, commit);
    const subject = subjectOf(commit);
    const head = headersOf(commit);
    head.set(EXPECTED_HEADER, String(expected));

    // The expectation makes a repeat harmless, so no message id is sent, and it does not matter
    // whether a server looks for duplicates before or after it checks expectations.
    const attempt = async (): Promise<StoredCommit | 'conflict'> => {
      const position = await storeMessage(this.bus, subject, bytes, head);
      if (position !== 'conflict') return { position, commit, bytes };
      const winner = await this.fromLeader({ seq: expected + 1, next_by_subj: subject });
      if (!winner) throw new Refusal('unavailable', 'another write to this aggregate is under way');
      return winner.commit.id === commit.id ? winner : 'conflict';
    };
    return retried(attempt, isOutage, { retries: 5, minTimeout: 20 });
  }

  /**
   * Stores another log's commits at their own positions, all sent at once. Each expects the position
   * before it, so none is stored out of turn. False if the log has other commits there.
   */
  extend(commits: readonly StoredCommit[]): Promise<boolean> {
    const put = async (saved: StoredCommit): Promise<boolean> => {
      if (await storeAt(this.bus, saved)) return true;
      const there = await this.fromLeader({ seq: saved.position });
      return there !== undefined && Buffer.compare(there.bytes, saved.bytes) === 0;
    };
    const attempt = async (): Promise<boolean> =>
      (await Promise.all(commits.map(put))).every(Boolean);
    return retried(attempt, isOutage, { retries: 5, minTimeout: 20 });
  }

  last(aggregate: Required<Scope>): Promise<StoredCommit | undefined> {
    return this.fromLeader({ last_by_subj: logSubject(aggregate) });
  }

  /** A batched direct get needs no consumer, which would cost a cluster-wide operation. */
  read(scope: Scope, after: number): Promise<StoredCommit[]> {
    const request = {
      seq: after + 1,
      // For any other wildcard the server counts the matches in the whole stream, at every batch.
      next_by_subj: Object.keys(scope).length > 0 ? logSubject(scope) : '>',
      batch: 1_000,
      max_bytes: 8 * 1024 * 1024,
    };
    const batch: Msg[] = [];
    const subject = `$JS.API.DIRECT.GET.${LOG_STREAM}`;
    return this.bus.inbox.ask(subject, JSON.stringify(request), { timeoutMs: 10_000 }, (reply) => {
      // No commit is empty, so that would be a status.
      if (reply.data.length > 0) return void batch.push(reply);
      if (reply.headers?.code === END_OF_BATCH || reply.headers?.code === NOTHING_THERE)
        return commitsIn(batch);
      throw new Refusal('unavailable', 'the log could not be read');
    });
  }

  async head(): Promise<LogHead> {
    const { created, state } = await this.bus.manager.streams.info(LOG_STREAM);
    return { identity: created, position: state.last_seq };
  }

  onAppend(scope: Scope, callback: () => void): () => void {
    const subscription = this.bus.connection.subscribe(announcementSubject(scope), { callback });
    return () => subscription.unsubscribe();
  }

  private async fromLeader(query: MessageQuery): Promise<StoredCommit | undefined> {
    const message = await messageFromLeader(this.bus, LOG_STREAM, query);
    return message && new ReadCommit(message.seq, message.data);
  }
}

/** Headers are slow to parse, and the two ends of a batch with no gap give every position in it. */
function commitsIn(batch: readonly Msg[]): StoredCommit[] {
  const positionOf = (reply?: Msg): number => Number(reply?.headers?.get('Nats-Sequence'));
  const first = positionOf(batch[0]);
  const hasNoGap = positionOf(batch.at(-1)) - first === batch.length - 1;
  return batch.map(
    (reply, index) => new ReadCommit(hasNoGap ? first + index : positionOf(reply), reply.data),
  );
}
