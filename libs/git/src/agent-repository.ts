import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type ObjectStore, objectId, VERBATIM_ATTRIBUTES } from './object-store.js';

export interface AgentRepository {
  readonly branch: string;
  readonly commit: string;
  readonly indexFile: string;
  /** The store's objects, as the agent will see that folder. */
  readonly objectsDir: string;
}

/** Gives a checkout a `.git` of its own, for the agent's use only. It names no remote. */
export async function writeAgentRepository(
  store: ObjectStore,
  gitDir: string,
  { branch, commit, indexFile, objectsDir }: AgentRepository,
): Promise<void> {
  const version = store.format === 'sha1' ? '0' : '1\n[extensions]\nobjectFormat = sha256';
  const files = {
    HEAD: `ref: refs/heads/${branch}\n`,
    config: `[core]\nrepositoryFormatVersion = ${version}\n[user]\nname = Agent\nemail = agent@cadre.invalid\n[gc]\nauto = 0\n`,
    'info/attributes': VERBATIM_ATTRIBUTES,
    'info/exclude': `${store.excludes}\n`,
    'objects/info/alternates': `${objectsDir}\n`,
    [`refs/heads/${branch}`]: `${objectId(commit)}\n`,
  };
  await mkdir(join(gitDir, 'hooks'), { recursive: true });
  const shallow = join(store.dir, 'shallow');
  await Promise.all([
    ...Object.entries(files).map(async ([name, content]) => {
      await mkdir(dirname(join(gitDir, name)), { recursive: true });
      await writeFile(join(gitDir, name), content);
    }),
    copyFile(indexFile, join(gitDir, 'index')),
    existsSync(shallow) && copyFile(shallow, join(gitDir, 'shallow')),
  ]);
}
