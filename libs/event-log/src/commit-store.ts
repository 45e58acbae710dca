import type { Scope, StoredCommit } from '@cadre/bus';
import type { Commit } from '@cadre/contracts';

export type { StoredCommit };

export interface LogHead {
  /** Differs between two logs, even when one is rebuilt from the other. */
  readonly identity: string;
  readonly position: number;
}

/** Where commits are kept. Every adapter passes the suite in `commit-store.test.ts`. */
export interface CommitStore {
  /** Appends if the aggregate's last commit is still at `expected`, which is 0 for none. */
  append(commit: Commit, expected: number): Promise<StoredCommit | 'conflict'>;
  /** An aggregate's last commit. Never stale. */
  last(aggregate: Required<Scope>): Promise<StoredCommit | undefined>;
  /** The next commits after a position, in order and with no gap. It may lack the newest. */
  read(scope: Scope, after: number): Promise<StoredCommit[]>;
  head(): Promise<LogHead>;
  /** Calls back after appends, as a hint that can be missed. Returns the way to stop. */
  onAppend(scope: Scope, callback: () => void): () => void;
}

/** What it takes to follow the log. */
export type LogReader = Pick<CommitStore, 'read' | 'onAppend'>;
