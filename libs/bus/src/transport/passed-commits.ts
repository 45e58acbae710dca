import { LRUCache } from 'lru-cache';
import { ReadCommit } from '../read-commit.js';

const BYTES = 512 * 1024;
const PER_AGGREGATE = 32;

/** The latest commits that a service was sent but not woken by, which spare it reading them when it is. */
export class PassedCommits {
  private readonly bySubject = new LRUCache<string, readonly ReadCommit[]>({
    max: 512,
    maxSize: BYTES,
    sizeCalculation: (commits) => commits.reduce((size, { bytes }) => size + bytes.length, 1),
  });

  keep(subject: string, position: number, bytes: Uint8Array): void {
    // A copy, since a message's bytes hold on to all that the socket read with them.
    const commit = new ReadCommit(position, Buffer.from(bytes));
    const before = this.bySubject.peek(subject) ?? [];
    this.bySubject.set(subject, [...before.slice(1 - PER_AGGREGATE), commit]);
  }

  take(subject: string): readonly ReadCommit[] {
    const commits = this.bySubject.peek(subject) ?? [];
    this.bySubject.delete(subject);
    return commits;
  }
}
