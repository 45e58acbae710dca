import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '@cadre/domain';
import { complaint, textOf } from './git-process.js';
import { parseRemote, type Remote } from './remote-url.js';
import { gitAsUser } from './user-repository.js';

export interface LocalRepository extends Remote {
  readonly kind: 'local';
  /** The git folder that all its working trees share. */
  readonly commonDir: string;
  readonly bare: boolean;
}

export type RepositoryLocation = LocalRepository | (Remote & { readonly kind: 'remote' });

export type Location =
  | RepositoryLocation
  | { readonly kind: 'folder'; readonly identity: string; readonly path: string };

/** Finds out what a source's `repo` names. */
export async function locate(repo: string): Promise<Location> {
  const named = /^file:\/\/(localhost)?\//i.test(repo) ? fileURLToPath(repo) : repo;
  if (!isAbsolute(named)) return { kind: 'remote', ...parseRemote(repo) };
  if (!existsSync(named)) {
    throw new Refusal('not_found', `${named} does not exist: correct the source's repo`);
  }
  const path = await realpath(named);
  if (!(await stat(path)).isDirectory()) {
    throw new Refusal('invalid', `${named} is a file: name a repository or a folder`);
  }

  const folder = { kind: 'folder', identity: path, path } as const;
  const questions = ['--is-bare-repository', '--is-inside-work-tree', '--git-common-dir'];
  const found = await gitAsUser(path, ['rev-parse', '--path-format=absolute', ...questions], {
    accept: 'any',
  });
  const hasGitDir = existsSync(join(path, '.git'));
  if (found.code !== 0) {
    if (!hasGitDir && found.stderr.includes('not a git repository')) return folder;
    throw new Refusal('invalid', `git cannot read ${named}: ${complaint(found)}`);
  }

  const [bare, inWorkTree, ...rest] = textOf(found).split('\n');
  const commonDir = await realpath(rest.join('\n'));
  const identity = commonDir.replace(/\/\.git$/, '');
  if (hasGitDir || path === commonDir) {
    return { kind: 'local', identity, url: path, commonDir, bare: bare === 'true' };
  }
  if (inWorkTree === 'true' && (await isIgnored(path))) return folder;
  throw new Refusal('invalid', `${named} is inside the repository ${identity}: name that instead`);
}

async function isIgnored(path: string): Promise<boolean> {
  return (await gitAsUser(path, ['check-ignore', '--quiet', path], { accept: 'any' })).code === 0;
}
