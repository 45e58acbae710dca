import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Redactor } from './redactor.js';

const LARGEST_SETTINGS_FILE = 64 * 1024;

/** Commands such as `npm config set` leave set-up's secrets in the home, for the agent to find. */
export async function removeLogins(folder: string, secrets: Redactor, depth = 3): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && depth > 1) await removeLogins(path, secrets, depth - 1);
    if (!entry.isFile() || (await stat(path)).size > LARGEST_SETTINGS_FILE) continue;
    if (secrets.findsSecretIn(await readFile(path, 'utf8'))) await rm(path);
  }
}
