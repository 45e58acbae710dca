import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { CHUNK_BYTES } from './exchange.js';

/** One end of a byte stream that is carried in chunks, any of which may be lost or come twice. */
export class LinkEnd extends Duplex {
  received = 0;
  private acknowledged = 0;
  private unacknowledged: Buffer = Buffer.of();
  private written: (() => void) | undefined;

  constructor() {
    super();
    this.on('error', () => undefined);
  }

  incoming(offset: number, bytes: Uint8Array): void {
    if (offset !== this.received || bytes.length === 0) return;
    this.received += bytes.length;
    this.push(bytes);
  }

  /** The next chunk for a far end that has all before `offset`. Empty if there is none in time. */
  async outgoing(offset: number, waitMs: number): Promise<Buffer> {
    this.acknowledge(offset);
    if (this.unacknowledged.length === 0 && !this.destroyed) {
      const timer = setTimeout(() => this.emit('news'), waitMs);
      await once(this, 'news').catch(() => undefined);
      clearTimeout(timer);
    }
    return this.unacknowledged.subarray(0, offset === this.acknowledged ? CHUNK_BYTES : 0);
  }

  override _read(): void {
    // What is carried over a link limits its own pace.
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.unacknowledged = Buffer.concat(chunks.map(({ chunk }) => chunk));
    this.written = done;
    this.emit('news');
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.emit('news');
    done(error);
  }

  private acknowledge(offset: number): void {
    const count = offset - this.acknowledged;
    if (count <= 0 || count > this.unacknowledged.length) return;
    this.acknowledged = offset;
    this.unacknowledged = this.unacknowledged.subarray(count);
    if (this.unacknowledged.length === 0) this.written?.();
  }
}
