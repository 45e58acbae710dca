import { Duplex } from 'node:stream';

export type PipeEvent =
  | { readonly kind: 'data'; readonly bytes: Uint8Array }
  | { readonly kind: 'more' | 'end' | 'close' };

const WINDOW_BYTES = 512 * 1024;

/** One end of a connection between two peers. It sends only as fast as the far end reads. */
export class Pipe extends Duplex {
  private written: (() => void) | undefined;
  private owesMore = false;
  private farEnded = false;

  constructor(
    readonly id: string,
    private readonly send: (event: PipeEvent) => void,
  ) {
    super({ highWaterMark: WINDOW_BYTES });
    this.on('error', () => undefined);
  }

  /** Carries both ways, until either side is closed. */
  join(other: Duplex): void {
    this.on('close', () =>
      this.readableEnded ? other.end(() => other.destroy()) : other.destroy(),
    );
    other.on('error', () => undefined);
    other.on('close', () =>
      other.readableEnded ? this.end(() => this.destroy()) : this.destroy(),
    );
    this.pipe(other).pipe(this);
  }

  receive(event: PipeEvent): void {
    switch (event.kind) {
      case 'data':
        if (this.owesMore) throw new Error('a pipe was sent more than it asked for');
        this.owesMore = true;
        if (this.push(event.bytes)) this._read();
        return;
      case 'more':
        return this.written?.();
      case 'end':
        this.farEnded = true;
        return void this.push(null);
      case 'close':
        // What the far end sent in full is still to be read.
        if (this.farEnded && !this.readableEnded) this.once('end', () => this.destroy());
        else this.destroy();
    }
  }

  override _read(): void {
    if (this.owesMore) this.send({ kind: 'more' });
    this.owesMore = false;
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk));
    this.written = done;
    if (bytes.length === 0) done();
    else this.send({ kind: 'data', bytes });
  }

  override _final(done: () => void): void {
    this.send({ kind: 'end' });
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.send({ kind: 'close' });
    done(error);
  }
}
