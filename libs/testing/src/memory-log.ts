import { toBinary } from '@bufbuild/protobuf';
import type { Scope } from '@cadre/bus';
import { CommitSchema, type Commit } from '@cadre/contracts';
import type { StoredCommit } from '@cadre/event-log';

/** The server's side of a log. It answers at once: delays and faults are the caller's to add. */
export class MemoryLog {
  readonly commits: StoredCommit[] = [];
  private readonly streams = new Map<string, StoredCommit[]>();

  append(commit: Commit, expected: number): StoredCommit | 'conflict' {
    const key = streamKey(scopeOf(commit));
    const stream = this.streams.get(key) ?? [];
    if ((stream.at(-1)?.position ?? 0) !== expected) return 'conflict';
    const position = this.commits.length + 1;
    const stored = { position, commit, bytes: toBinary(CommitSchema, commit) };
    this.commits.push(stored);
    this.streams.set(key, [...stream, stored]);
    return stored;
  }

  /** One aggregate's commits. */
  stream(scope: Scope): readonly StoredCommit[] {
    return this.streams.get(streamKey(scope)) ?? [];
  }
}

export function scopeOf({ workspace, aggregateKind, aggregateId }: Commit): Required<Scope> {
  return { workspace, kind: aggregateKind, id: aggregateId };
}

export function streamKey({ workspace, kind, id }: Scope): string {
  return [workspace, kind, id].join('.');
}
