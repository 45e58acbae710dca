import { constants } from 'node:fs';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Redactor } from './redactor.js';

const LARGEST_SETTINGS_FILE = 64 * 1024;
const NO_SURPRISES = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Commands such as `npm config set` leave set-up's secrets in the home or the cache, for the agent to find. */
export async function removeLogins(folder: string, secrets: Redactor, depth = 3): Promise<void> {
  // Other runs use the cache meanwhile, so any entry may be gone by the time that it is read.
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && depth > 1) await removeLogins(path, secrets, depth - 1);
    const content = entry.isFile() ? await settingsIn(path).catch(() => '') : '';
    if (secrets.findsSecretIn(content)) await rm(path, { force: true });
  }
}

async function settingsIn(path: string): Promise<string> {
  if ((await stat(path)).size > LARGEST_SETTINGS_FILE) return '';
  return readFile(path, { encoding: 'utf8', flag: NO_SURPRISES });
}
