import { Refusal } from '@cadre/domain';
import { complaint, textOf } from './git-process.js';
import type { Publication } from './mirror-port.js';
import { objectId, type ObjectStore } from './object-store.js';
import type { Remote } from './remote-url.js';
import { talkTo, unreachable } from './transport.js';

const NO_WRITE_ACCESS =
  /returned error: 40[13]|Authentication failed|could not read Username|denied/i;

export interface Push {
  readonly ref: string;
  /** Undefined for a branch that must not exist yet. */
  readonly from: string | undefined;
  readonly to: string;
  readonly dryRun?: boolean;
}

/** Moves a remote's branch, if it is still where it was. Throws when the outcome is unknown. */
export async function push(
  store: ObjectStore,
  remote: Remote,
  { ref, from = '', to, dryRun = false }: Push,
): Promise<Publication> {
  const only = ['--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
  const how = [`--force-with-lease=${ref}:${from}`, ...(dryRun ? ['--dry-run'] : [])];
  const args = ['push', '--porcelain', ...only, ...how, '--', remote.url, `${objectId(to)}:${ref}`];
  const result = await talkTo(remote, args, store.dir).catch((error: unknown) => {
    // Without a credential git was never started, so nothing was pushed.
    if (error instanceof Refusal && error.code !== 'unavailable') return error;
    throw error;
  });
  if (result instanceof Refusal) return { kind: 'refused', reason: result.message };
  if (result.code === 0) return { kind: 'published' };

  const status = /^!\t.*\t(.*)$/m.exec(textOf(result))?.[1];
  if (status?.startsWith('[rejected]')) return { kind: 'moved' };
  if (status ? status.startsWith('[remote rejected]') : NO_WRITE_ACCESS.test(result.stderr)) {
    const words = complaint({ ...result, stderr: `${status ?? ''}\n${result.stderr}` });
    return { kind: 'refused', reason: `${remote.url} refused the push: ${words}` };
  }
  throw unreachable(remote, result);
}
