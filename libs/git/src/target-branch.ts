import { Refusal } from '@cadre/domain';
import { textOf } from './git-process.js';
import type { RepositoryLocation } from './location.js';
import type { ObjectFormat } from './object-store.js';
import { talkTo, unreachable } from './transport.js';

const CONVENTIONAL = ['main', 'master', 'trunk', 'develop'];

/** Asks a repository for the named branch, or else for its default. */
export async function findBranch(
  location: RepositoryLocation,
  named: string,
): Promise<{ branch: string; format: ObjectFormat }> {
  const { url } = location;
  const patterns = ['HEAD', 'refs/heads/*'];
  const result = await talkTo(location, ['ls-remote', '--symref', '--', url, ...patterns]);
  if (result.code !== 0) throw unreachable(location, result);
  const listing = textOf(result);
  const heads = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
  const branches = heads.map(([, , name = '']) => name);
  if (branches.length === 0) {
    throw new Refusal('invalid', `${url} has no commits on any branch: make a first commit`);
  }

  const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
  const origin = /^ref: refs\/remotes\/origin\/(.+)\trefs\/remotes\/origin\/HEAD$/m.exec(listing);
  const only = branches.length === 1 ? branches[0] : undefined;
  // In somebody's clone, HEAD is only what they happen to be working on.
  const defaults =
    location.kind === 'local' && !location.bare
      ? [origin?.[1], ...CONVENTIONAL, head, only]
      : [head, ...CONVENTIONAL, only];
  const branch = (named ? [named] : defaults).find((name) => name && branches.includes(name));
  if (!branch) {
    const wanted = named ? `branch ${JSON.stringify(named)}` : 'default branch';
    const choices = branches.slice(0, 10).join(', ');
    throw new Refusal('not_found', `${url} has no ${wanted}: set branch to one of ${choices}`);
  }
  return { branch, format: heads[0]?.[1]?.length === 64 ? 'sha256' : 'sha1' };
}
