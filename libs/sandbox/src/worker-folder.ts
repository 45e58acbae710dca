import { hash } from 'node:crypto';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '@cadre/git';
import { Memories } from './memories.js';
import type { JobSpec } from './sandbox-port.js';
import { SetupCache } from './setup-cache.js';
import type { Kept } from './site-job.js';

/** A sandbox's folder on the worker: jobs under way, results of set-up, and agents' sessions. */
export class WorkerFolder {
  private readonly setups = new Map<string, SetupCache>();
  private prepared: Promise<string> | undefined;

  constructor(
    private readonly named: string,
    private readonly maxSetUpBytes = Infinity,
  ) {}

  /** Removes the jobs of an earlier process, once, and gives the real path. */
  prepare(): Promise<string> {
    this.prepared ??= reclaim(this.named).catch((error: unknown) => {
      this.prepared = undefined;
      throw error;
    });
    return this.prepared;
  }

  async keptFor(spec: JobSpec): Promise<Kept> {
    const dir = await this.prepare();
    const owner = ownerOf(spec);
    const setups =
      this.setups.get(owner) ??
      new SetupCache(join(dir, 'setups', owner), join(dir, 'jobs'), this.maxSetUpBytes);
    this.setups.set(owner, setups);
    return { setups, memories: new Memories(join(dir, 'memories'), spec.workspace) };
  }
}

/** The name under which the jobs of one source in one workspace share their caches. */
export function ownerOf({ workspace, checkout }: JobSpec): string {
  const owner = JSON.stringify([workspace, checkout?.source.name, checkout?.mirror.identity]);
  return hash('sha256', owner).slice(0, 20);
}

async function reclaim(named: string): Promise<string> {
  await mkdir(named, { recursive: true, mode: 0o700 });
  const dir = await realpath(named);
  await removeFolder(join(dir, 'jobs'));
  return dir;
}
