import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises';
import { stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf, Refusal } from '@cadre/domain';
import type { RawPath } from '@cadre/git';
import type { JobFiles } from './job-site.js';

const KEPT_RESULTS = 8;

/** One source's set-up results: what each wrote to the checkout and the scratch home. */
export class SetupCache {
  private readonly users = new Map<string, number>();
  private readonly making = new Map<string, Promise<unknown>>();

  constructor(
    private readonly dir: string,
    /** On the same file system, and emptied when the worker starts. */
    private readonly scratch: string,
    private readonly maxBytes: number,
  ) {}

  /** Restores the result under `key`, or else calls `make`. Jobs that start together make it once. */
  async restoreOr<T>(
    key: string,
    files: JobFiles,
    signal: AbortSignal,
    make: () => Promise<T>,
  ): Promise<T | 'restored'> {
    this.users.set(key, (this.users.get(key) ?? 0) + 1);
    try {
      signal.throwIfAborted();
      const rival = this.making.get(key);
      if (rival) await Promise.race([Promise.allSettled([rival]), once(signal, 'abort')]);
      signal.throwIfAborted();
      if (existsSync(join(this.dir, key)) && (await this.restore(key, files))) return 'restored';
      const made = make();
      this.making.set(key, made);
      return await made.finally(() => this.making.delete(key));
    } finally {
      const others = (this.users.get(key) ?? 1) - 1;
      if (others > 0) this.users.set(key, others);
      else this.users.delete(key);
    }
  }

  /** A result that cannot be stored only means that set-up runs again. */
  async save(key: string, files: JobFiles, written: readonly RawPath[]): Promise<void> {
    const draft = join(this.scratch, randomUUID());
    const archive = new PassThrough();
    try {
      await mkdir(draft, { recursive: true });
      await writeFile(join(draft, 'paths.json'), JSON.stringify(written), { flush: true });
      const file = createWriteStream(join(draft, 'files.tar'), { flush: true });
      await Promise.all([
        pipeline(atMost(this.maxBytes, archive), file),
        files.packSetUp(written, archive),
      ]);
      await mkdir(this.dir, { recursive: true });
      await rename(draft, join(this.dir, key));
      await this.evict();
    } catch {
      archive.destroy();
      await rm(draft, { recursive: true, force: true });
    }
  }

  private async restore(key: string, files: JobFiles): Promise<boolean> {
    const result = join(this.dir, key);
    try {
      const written = JSON.parse(await readFile(join(result, 'paths.json'), 'utf8')) as RawPath[];
      await utimes(result, new Date(), new Date());
      const archive = (await open(join(result, 'files.tar'))).createReadStream();
      return await files.unpackSetUp(written, archive).finally(() => archive.destroy());
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await rm(result, { recursive: true, force: true });
      throw new Refusal('unavailable', `the cached set-up was damaged: ${messageOf(error)}`);
    }
  }

  private async evict(): Promise<void> {
    const results = await Promise.all(
      (await readdir(this.dir)).map(async (key) => ({
        key,
        usedAt: (await stat(join(this.dir, key))).mtimeMs,
      })),
    );
    for (const { key } of results.sort((a, b) => b.usedAt - a.usedAt).slice(KEPT_RESULTS)) {
      if (this.users.has(key)) continue;
      // Moved away first, so that half a result is never found.
      const away = join(this.scratch, randomUUID());
      await rename(join(this.dir, key), away);
      await rm(away, { recursive: true });
    }
  }
}

async function* atMost(bytes: number, stream: Readable): AsyncGenerator<Buffer> {
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if ((bytes -= chunk.length) < 0) throw new Error('the result is too large to keep');
    yield chunk;
  }
}
