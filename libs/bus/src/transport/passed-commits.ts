import { ReadCommit } from '../read-commit.js';

const BYTES = 256 * 1024;

interface Passed {
  readonly position: number;
  readonly bytes: Uint8Array;
}

/**
 * The latest commits that a service was sent but not woken by, which spare it reading them when it
 * is. They are forgotten half at a time, which costs nothing for each one.
 */
export class PassedCommits {
  private newer = new Map<string, Passed[]>();
  private older = new Map<string, Passed[]>();
  private room = BYTES;

  keep(subject: string, position: number, bytes: Uint8Array): void {
    if (bytes.length > BYTES) return;
    if ((this.room -= bytes.length) < 0)
      [this.newer, this.older, this.room] = [new Map<string, Passed[]>(), this.newer, BYTES];
    // A copy, since a message's bytes hold on to all that the socket read with them.
    const passed = { position, bytes: Buffer.from(bytes) };
    if (!this.newer.get(subject)?.push(passed)) this.newer.set(subject, [passed]);
  }

  take(subject: string): ReadCommit[] {
    return [this.older, this.newer]
      .flatMap((half) => half.get(subject)?.splice(0) ?? [])
      .map(({ position, bytes }) => new ReadCommit(position, bytes));
  }
}
