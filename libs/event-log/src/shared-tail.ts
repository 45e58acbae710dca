import type { Scope } from '@cadre/bus';
import type { LogReader, StoredCommit } from './commit-store.js';
import { Rounds } from './rounds.js';

const KEPT_BYTES = 64 * 1024;

/** Reads the end of the log once for all who follow it. Whoever is further back reads the store. */
export class SharedTail implements LogReader {
  /** Every commit after `start`, up to `end`. */
  private commits: StoredCommit[] = [];
  private start = 0;
  private end = 0;
  private readonly extending = new Rounds<undefined, boolean>(() => this.extend());

  constructor(private readonly store: LogReader) {}

  async read(scope: Scope, after: number): Promise<StoredCommit[]> {
    if (after > this.end) [this.commits, this.start, this.end] = [[], after, after];
    for (let more = true; after >= this.start; more = await this.extending.join('', undefined)) {
      const found = this.commits.filter((each) => each.position > after && isIn(scope, each));
      if (found.length > 0 || !more) return found;
    }
    return this.store.read(scope, after);
  }

  onAppend(scope: Scope, callback: () => void): () => void {
    return this.store.onAppend(scope, callback);
  }

  private async extend(): Promise<boolean> {
    const { end } = this;
    const batch = await this.store.read({}, end);
    // A reader that is further on has moved the tail meanwhile.
    if (this.end !== end) return true;
    let room = KEPT_BYTES;
    const dropped = this.commits.findLastIndex(({ bytes }) => (room -= bytes.length) < 0);
    this.start = this.commits[dropped]?.position ?? this.start;
    this.commits = [...this.commits.slice(dropped + 1), ...batch];
    this.end = batch.at(-1)?.position ?? end;
    return batch.length > 0;
  }
}

function isIn({ workspace, kind, id }: Scope, { commit }: StoredCommit): boolean {
  return (
    (workspace ?? commit.workspace) === commit.workspace &&
    (kind ?? commit.aggregateKind) === commit.aggregateKind &&
    (id ?? commit.aggregateId) === commit.aggregateId
  );
}
