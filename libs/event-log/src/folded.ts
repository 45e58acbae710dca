import { timestampMs } from '@bufbuild/protobuf/wkt';
import type { Commit, Fact } from '@cadre/contracts';
import { applyCommit, type Aggregate, type Stamp } from '@cadre/domain';
import type { StoredCommit } from './commit-store.js';
import { sha256 } from './sha256.js';

/** An aggregate as of one of its commits. */
export interface Folded<State extends Stamp> {
  readonly state: State;
  readonly position: number;
  readonly hash: string;
  /** The idempotency keys of its commits. */
  readonly keys: readonly string[];
}

export function factsOf(commit: Commit): Fact[] {
  return commit.events.map(({ kind }) => {
    if (kind.case !== undefined) return kind;
    throw new Error(`commit ${commit.id} holds an event from a newer version of Cadre`);
  });
}

export function timeOf(commit: Commit): number {
  return commit.time ? timestampMs(commit.time) : 0;
}

/** Folds the aggregate's next commit in, after checking that it continues the hash chain. */
export function fold<State extends Stamp>(
  aggregate: Aggregate<State>,
  before: Folded<State> | undefined,
  stored: StoredCommit,
): Folded<State> {
  const { commit } = stored;
  if (commit.previousHash !== (before?.hash ?? '')) {
    throw new Error(
      `the hash chain of ${aggregate.kind} ${commit.aggregateId} breaks at position ${stored.position}`,
    );
  }
  const stamp = {
    workspace: commit.workspace,
    id: commit.aggregateId,
    version: commit.version,
    updatedAt: timeOf(commit),
  };
  return foldedAt(stored, before, applyCommit(aggregate, before?.state, stamp, factsOf(commit)));
}

/** For a writer, which has the state after its commit already. */
export function foldedAt<State extends Stamp>(
  { commit, position, bytes }: StoredCommit,
  before: Folded<State> | undefined,
  state: State,
): Folded<State> {
  const keys = before?.keys ?? [];
  return {
    state,
    position,
    hash: sha256(bytes),
    keys: commit.idempotencyKey ? [...keys, commit.idempotencyKey] : keys,
  };
}
