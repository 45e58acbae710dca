import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Scope } from '@cadre/bus';
import type { Commit } from '@cadre/contracts';
import { EventLog, type CommitStore, type LogHead, type StoredCommit } from '@cadre/event-log';
import { MemoryLog } from './memory-log.js';

/** A log in memory with no faults, for tests of what reads one. */
export class MemoryStore implements CommitStore {
  identity: string = randomUUID();
  memory = new MemoryLog();
  /** The most commits that one read gives. */
  batchSize = 1_000;
  private readonly appends = new EventEmitter();

  /** A writer whose clock is the log's length, in seconds. */
  writer(): EventLog {
    const snapshots = { get: () => Promise.resolve(undefined), put: () => Promise.resolve() };
    const now = (): number => 1_000 * this.memory.commits.length;
    return new EventLog({ store: this, snapshots, service: 'test', now });
  }

  append(commit: Commit, expected: number): Promise<StoredCommit | 'conflict'> {
    const stored = this.memory.append(commit, expected);
    this.appends.emit('append');
    return Promise.resolve(stored);
  }

  last(aggregate: Required<Scope>): Promise<StoredCommit | undefined> {
    return Promise.resolve(this.memory.stream(aggregate).at(-1));
  }

  /** The whole log, or one aggregate's commits. */
  async read(scope: Scope, after: number): Promise<StoredCommit[]> {
    await nextTurn();
    const commits = scope.id ? this.memory.stream(scope) : this.memory.commits;
    return commits.filter(({ position }) => position > after).slice(0, this.batchSize);
  }

  head(): Promise<LogHead> {
    return Promise.resolve({ identity: this.identity, position: this.memory.commits.length });
  }

  onAppend(_: Scope, callback: () => void): () => void {
    this.appends.on('append', callback);
    return () => this.appends.off('append', callback);
  }
}
