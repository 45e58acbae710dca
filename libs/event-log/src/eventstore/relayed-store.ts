import { fromBinary } from '@bufbuild/protobuf';
import { isOutage, type Bus, type Scope } from '@cadre/bus';
import { CommitSchema, type Commit } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import pRetry from 'p-retry';
import type { CommitStore, LogHead, StoredCommit } from '../commit-store.js';
import { JetStreamStore } from '../jetstream-store.js';
import { encodeCommit, subjectOf } from '../log-messages.js';
import { CommitStreams } from './commit-streams.js';
import { Connection } from './connection.js';
import { Copy } from './copy.js';
import { Relay } from './relay.js';

/** The log in EventStoreDB, which decides every append. Positions and reads are the copy's. */
export class RelayedStore implements CommitStore {
  private readonly copy: Copy;
  private readonly reader: JetStreamStore;
  private readonly relay: Relay;

  private constructor(
    private readonly bus: Bus,
    private readonly streams: CommitStreams,
    private readonly identity: string,
  ) {
    this.copy = new Copy(bus);
    this.reader = new JetStreamStore(bus);
    this.relay = new Relay(streams, this.copy);
  }

  /** Brings the copy up to date, and refuses one that comes from elsewhere. */
  static async open(bus: Bus, url: string): Promise<RelayedStore> {
    const streams = new CommitStreams(new Connection(url));
    const store = new RelayedStore(bus, streams, await retrying(() => streams.identity()));
    await store.catchUp();
    return store;
  }

  catchUp(): Promise<void> {
    return retrying(() => this.relay.catchUp());
  }

  async append(commit: Commit, expected: number): Promise<StoredCommit | 'conflict'> {
    // A commit that the copy could not take would stop the relay for ever.
    const bytes = encodeCommit(this.bus, commit);
    const subject = subjectOf(commit);
    return retrying(async () => {
      const before = expected > 0 ? await this.copy.find({ seq: expected }) : undefined;
      if (expected > 0 && before?.subject !== subject) return 'conflict';
      await this.streams.append(commit, bytes, before ? before.revision + 1 : 0);
      await this.relay.catchUp();
      const winner = await this.copy.find({ seq: expected + 1, next_by_subj: subject });
      if (!winner) {
        throw new Refusal(
          'unavailable',
          `another write to ${commit.aggregateKind} ${commit.aggregateId} is under way, or another program has written to its stream in EventStoreDB`,
        );
      }
      const isOurs = fromBinary(CommitSchema, winner.bytes).id === commit.id;
      return isOurs ? { position: winner.position, commit, bytes } : 'conflict';
    });
  }

  async last(aggregate: Required<Scope>): Promise<StoredCommit | undefined> {
    await this.catchUp();
    return this.reader.last(aggregate);
  }

  read(scope: Scope, after: number): Promise<StoredCommit[]> {
    return this.reader.read(scope, after);
  }

  async head(): Promise<LogHead> {
    await this.catchUp();
    return { identity: this.identity, position: (await this.reader.head()).position };
  }

  onAppend(scope: Scope, callback: () => void): () => void {
    return this.reader.onAppend(scope, callback);
  }
}

function retrying<Result>(attempt: () => Promise<Result>): Promise<Result> {
  return pRetry(attempt, {
    retries: 5,
    minTimeout: 20,
    shouldRetry: ({ error }) => isOutage(error),
  });
}
