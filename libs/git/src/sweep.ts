import { lstatSync } from 'node:fs';
import { chmod, readdir, rmdir, unlink } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { entryAt, onDisk, parentsOf, type RawPath, rawPath } from './raw-path.js';

export interface Survivors {
  readonly files: readonly RawPath[];
  /** Git overlooks a change within the second, or to most mode bits. The change time does not. */
  readonly untouchedSince: number;
  /** Paths that stay as they are, with whatever is inside them. */
  readonly kept: ReadonlySet<RawPath>;
}

const NONE: Survivors = { files: [], untouchedSince: 0, kept: new Set() };

/** Empties a folder of all but the survivors. Follows no link. */
export async function sweep(
  root: string,
  { files, untouchedSince, kept }: Survivors = NONE,
): Promise<void> {
  const wanted = new Set(files);
  const folders = new Set([...files, ...kept].flatMap(parentsOf));

  async function visit(prefix: RawPath): Promise<void> {
    // Some tools leave read-only folders behind.
    await chmod(onDisk(root, prefix), 0o755);
    const entries = await readdir(onDisk(root, prefix), {
      encoding: 'latin1',
      withFileTypes: true,
    });
    await Promise.all(
      entries.map(async (entry) => {
        const path = prefix + entry.name;
        if (kept.has(path)) return;
        if (entry.isDirectory()) {
          await visit(`${path}/`);
          if (!folders.has(path)) await rmdir(onDisk(root, path));
        } else if (!wanted.has(path) || lstatSync(onDisk(root, path)).ctimeMs >= untouchedSince) {
          await unlink(onDisk(root, path));
        }
      }),
    );
  }
  await visit('');
}

/** Removes a folder that untrusted code has written to, if it exists. */
export async function removeFolder(folder: string): Promise<void> {
  const entry = await entryAt(dirname(folder), rawPath(basename(folder)));
  if (!entry) return;
  if (!entry.isDirectory()) return unlink(folder);
  await sweep(folder);
  await rmdir(folder);
}
