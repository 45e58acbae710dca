import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises';
import { stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, Refusal } from '@cadre/domain';
import { blockedParent, entryAt, joinRecords, onDisk, type RawPath } from '@cadre/git';
import { execa } from 'execa';
import type { Slot } from './slots.js';

const KEPT_RESULTS = 8;

/** One source's set-up results: what each wrote to the checkout and the scratch home. */
export class SetupCache {
  private readonly users = new Map<string, number>();
  private readonly making = new Map<string, Promise<unknown>>();

  constructor(private readonly dir: string) {}

  /** Restores the result under `key`, or else calls `make`. Jobs that start together make it once. */
  async restoreOr<T>(
    key: string,
    slot: Slot,
    signal: AbortSignal,
    make: () => Promise<T>,
  ): Promise<T | 'restored'> {
    this.users.set(key, (this.users.get(key) ?? 0) + 1);
    try {
      signal.throwIfAborted();
      const rival = this.making.get(key);
      if (rival) await Promise.race([Promise.allSettled([rival]), once(signal, 'abort')]);
      signal.throwIfAborted();
      if (existsSync(join(this.dir, key)) && (await this.restore(key, slot))) return 'restored';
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
  async save(key: string, slot: Slot, written: readonly RawPath[]): Promise<void> {
    const draft = join(slot.dir, 'setup');
    try {
      const present = ['home'];
      for (const path of written) {
        if (await blockedParent(slot.work, path)) continue;
        if (await entryAt(slot.work, path)) present.push(`work/${path}`);
      }
      await mkdir(draft);
      await writeFile(join(draft, 'paths.json'), JSON.stringify(written), { flush: true });
      const args = ['-cf', join(draft, 'files.tar'), '--null', '-T', '-'];
      await tar(args, slot, joinRecords(present));
      const archive = await open(join(draft, 'files.tar'));
      await archive.sync().finally(() => archive.close());
      await mkdir(this.dir, { recursive: true });
      await rename(draft, join(this.dir, key));
      await this.evict(slot);
    } catch {
      await rm(draft, { recursive: true, force: true });
    }
  }

  private async restore(key: string, slot: Slot): Promise<boolean> {
    const result = join(this.dir, key);
    try {
      const written = JSON.parse(await readFile(join(result, 'paths.json'), 'utf8')) as RawPath[];
      // Extracting through a link in the checkout would write outside it.
      for (const path of written) if (await blockedParent(slot.work, path)) return false;
      for (const path of written)
        await rm(onDisk(slot.work, path), { recursive: true, force: true });
      await tar(['-xf', join(result, 'files.tar')], slot);
      await utimes(result, new Date(), new Date());
      return true;
    } catch (error) {
      await rm(result, { recursive: true, force: true });
      throw new Refusal('unavailable', `the cached set-up was damaged: ${messageOf(error)}`);
    }
  }

  private async evict(slot: Slot): Promise<void> {
    const results = await Promise.all(
      (await readdir(this.dir)).map(async (key) => ({
        key,
        usedAt: (await stat(join(this.dir, key))).mtimeMs,
      })),
    );
    for (const { key } of results.sort((a, b) => b.usedAt - a.usedAt).slice(KEPT_RESULTS)) {
      if (this.users.has(key)) continue;
      // Moved away first, so that half a result is never found.
      await rename(join(this.dir, key), join(slot.dir, key));
      await rm(join(slot.dir, key), { recursive: true });
    }
  }
}

async function tar(
  args: readonly string[],
  slot: Slot,
  input: Uint8Array = Buffer.of(),
): Promise<void> {
  await execa('tar', args, {
    cwd: slot.dir,
    input,
    env: { PATH: process.env.PATH },
    extendEnv: false,
  });
}
