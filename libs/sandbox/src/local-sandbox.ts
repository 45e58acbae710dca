import { createHash } from 'node:crypto';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { SandboxMode } from '@cadre/contracts';
import { messageOf, Refusal } from '@cadre/domain';
import { removeFolder } from '@cadre/git';
import { type Isolation, noIsolation } from './isolation.js';
import { linkKeptFolders } from './kept-folders.js';
import { LocalJob } from './local-job.js';
import { Memories } from './memories.js';
import { probeSandbox, systemIsolation } from './probe.js';
import type { Job, JobSpec, Sandbox } from './sandbox-port.js';
import { SetupCache } from './setup-cache.js';
import { Slots } from './slots.js';

export interface LocalSandboxOptions {
  /** For checkouts and caches. No other process may use it. */
  readonly dir: string;
  /** Paths that no step sees, even inside a mount or a toolchain. */
  readonly hidden?: readonly string[];
  /** URLs of Cadre's own servers, which no step reaches, whatever its `network`. */
  readonly closed?: readonly string[];
}

/** Runs jobs on this machine, in the operating system's sandbox. */
export class LocalSandbox implements Sandbox {
  private readonly setups = new Map<string, SetupCache>();
  private prepared: Promise<{ dir: string; slots: Slots }> | undefined;
  private probed: Promise<string | undefined> | undefined;

  constructor(private readonly options: LocalSandboxOptions) {}

  async open(spec: JobSpec): Promise<Job> {
    spec.signal.throwIfAborted();
    const isolation = await this.isolationFor(spec.mode);
    const { dir, slots } = await this.prepare();
    const { workspace, checkout } = spec;
    const slot = await slots.take(workspace, checkout?.mirror);
    try {
      const owner = JSON.stringify([workspace, checkout?.source.name, checkout?.mirror.identity]);
      const name = createHash('sha256').update(owner).digest('hex').slice(0, 20);
      const cache = checkout ? join(dir, 'caches', name) : join(slot.dir, 'cache');
      await mkdir(cache, { recursive: true });
      const { work, home, tmp } = slot;
      const places = { work, home, tmp, cache, objects: slot.checkout?.objectsDir };
      if (checkout) {
        const tree = checkout.tree ?? (await checkout.mirror.treeOf(checkout.commit));
        await slot.checkout?.fill(checkout.commit, tree, isolation.inside(places).objects);
      }
      await linkKeptFolders(checkout?.source.cache ?? [], places, isolation.inside(places));
      const setups = this.setups.get(name) ?? new SetupCache(join(dir, 'setups', name));
      this.setups.set(name, setups);
      const hidden = [dir, ...(this.options.hidden ?? [])];
      const release = (): Promise<void> => slots.release(slot);
      const { closed = [] } = this.options;
      const memories = new Memories(join(dir, 'memories'), workspace);
      return new LocalJob(spec, {
        slot,
        places,
        isolation,
        hidden,
        closed,
        setups,
        memories,
        release,
      });
    } catch (error) {
      await slots.discard(slot);
      throw error;
    }
  }

  private async isolationFor(mode: SandboxMode): Promise<Isolation> {
    if (mode === SandboxMode.NONE) return noIsolation;
    const problem = await (this.probed ??= probeSandbox().catch(messageOf));
    if (problem === undefined) return systemIsolation;
    // The remedy works without a restart.
    this.probed = undefined;
    throw new Refusal('invalid', problem);
  }

  private prepare(): Promise<{ dir: string; slots: Slots }> {
    this.prepared ??= reclaim(this.options.dir).catch((error: unknown) => {
      this.prepared = undefined;
      throw error;
    });
    return this.prepared;
  }
}

/** Removes the checkouts of an earlier process. */
async function reclaim(named: string): Promise<{ dir: string; slots: Slots }> {
  await mkdir(named, { recursive: true, mode: 0o700 });
  const dir = await realpath(named);
  await removeFolder(join(dir, 'jobs'));
  return { dir, slots: new Slots(join(dir, 'jobs')) };
}
