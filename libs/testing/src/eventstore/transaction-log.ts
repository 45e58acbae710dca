import { randomUUID } from 'node:crypto';

export interface Proposed {
  readonly id: string;
  readonly type: string;
  readonly contentType: string;
  readonly data: Uint8Array;
}

export interface Recorded extends Proposed {
  readonly stream: string;
  readonly revision: number;
  /** An offset in bytes, as on a real server, so positions have gaps. */
  readonly position: number;
}

const RECORD_HEADER_BYTES = 97;

/** EventStoreDB's rules for appends and reads, in memory. */
export class TransactionLog {
  readonly events: Recorded[] = [];
  private end = 0;

  constructor() {
    // A real server's `$all` is never empty.
    this.addForeign('$user-admin', '$UserCreated');
  }

  stream(name: string): Recorded[] {
    return this.events.filter(({ stream }) => stream === name);
  }

  /**
   * Gives the last of the events as stored, or nothing for a wrong expectation. The revision of a
   * missing stream is -1. Ids that are already at the expected revisions succeed again.
   */
  append(name: string, expected: number, proposed: readonly Proposed[]): Recorded | undefined {
    const stream = this.stream(name);
    if (expected !== stream.length - 1) {
      const isRepeat = proposed.every(({ id }, at) => stream[expected + 1 + at]?.id === id);
      return isRepeat ? stream[expected + proposed.length] : undefined;
    }
    for (const [at, event] of proposed.entries()) {
      this.events.push({ ...event, stream: name, revision: expected + 1 + at, position: this.end });
      this.end += RECORD_HEADER_BYTES + event.data.length;
    }
    return this.events.at(-1);
  }

  /** From a position on, with the event that is there. Undefined if that is inside a record. */
  from(position: number): Recorded[] | undefined {
    if (position >= this.end) return [];
    const first = this.events.findIndex((event) => event.position === position);
    return first < 0 ? undefined : this.events.slice(first);
  }

  /** An event of the server's own, or of another program. */
  addForeign(stream: string, type: string): void {
    const data = Buffer.from('{}');
    const event = { id: randomUUID(), type, contentType: 'application/json', data };
    this.append(stream, this.stream(stream).length - 1, [event]);
  }

  /** As if a backup that held this many events were restored. */
  setBackTo(count: number): void {
    this.end = this.events.splice(count)[0]?.position ?? this.end;
  }
}
