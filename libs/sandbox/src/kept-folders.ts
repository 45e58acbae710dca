import { hash } from 'node:crypto';
import { mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { outermost } from './host-paths.js';
import type { Places } from './isolation.js';

/** Makes the folders of a source's `cache` links from a new scratch home into its cache. */
export async function linkKeptFolders(
  folders: readonly string[],
  host: Places,
  inside: Places,
): Promise<void> {
  for (const folder of outermost(folders)) {
    // One level down only: other runs write to the cache, and may have left links in it.
    const name = `home-${hash('sha256', folder).slice(0, 12)}`;
    await mkdir(join(host.cache, name)).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    });
    await mkdir(dirname(join(host.home, folder)), { recursive: true });
    await symlink(join(inside.cache, name), join(host.home, folder));
  }
}
