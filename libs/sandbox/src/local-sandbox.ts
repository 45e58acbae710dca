import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { SandboxMode } from '@cadre/contracts';
import { messageOf, Refusal } from '@cadre/domain';
import { baseEnvironment } from './environment.js';
import { executeHere } from './execute-here.js';
import { type Isolation, noIsolation } from './isolation.js';
import type { JobSite } from './job-site.js';
import { linkKeptFolders } from './kept-folders.js';
import { probeSandbox, systemIsolation } from './probe.js';
import type { Job, JobSpec, Sandbox } from './sandbox-port.js';
import { SiteJob } from './site-job.js';
import { SlotFiles } from './slot-files.js';
import { Slots } from './slots.js';
import { ownerOf, WorkerFolder } from './worker-folder.js';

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
  private readonly folder: WorkerFolder;
  private slots: Slots | undefined;
  private probed: Promise<string | undefined> | undefined;

  constructor(private readonly options: LocalSandboxOptions) {
    this.folder = new WorkerFolder(options.dir);
  }

  async open(spec: JobSpec): Promise<Job> {
    spec.signal.throwIfAborted();
    const isolation = await this.isolationFor(spec.mode);
    const dir = await this.folder.prepare();
    const slots = (this.slots ??= new Slots(join(dir, 'jobs')));
    const { workspace, checkout } = spec;
    const slot = await slots.take(workspace, checkout?.mirror);
    try {
      const cache = checkout ? join(dir, 'caches', ownerOf(spec)) : join(slot.dir, 'cache');
      await mkdir(cache, { recursive: true });
      const { work, home, tmp } = slot;
      const places = { work, home, tmp, cache, objects: slot.checkout?.objectsDir };
      if (checkout) {
        const tree = checkout.tree ?? (await checkout.mirror.treeOf(checkout.commit));
        await slot.checkout?.fill(checkout.commit, tree, isolation.inside(places).objects);
      }
      await linkKeptFolders(checkout?.source.cache ?? [], places, isolation.inside(places));
      const hidden = [dir, ...(this.options.hidden ?? [])];
      const { closed = [] } = this.options;
      const node = process.execPath;
      const surroundings = { places, isolation, hidden, closed, node, privateDir: slot.dir };
      const enclose: Isolation['enclose'] = (folders) => isolation.enclose(folders);
      const site: JobSite = {
        files: new SlotFiles({ ...slot, cache, enclose, setUpFolders: ['home'] }),
        execute: (step) => executeHere(step, surroundings),
        facts: () => Promise.resolve([baseEnvironment(isolation.inside(places)), process.version]),
        release: () => slots.release(slot),
      };
      return new SiteJob(spec, site, await this.folder.keptFor(spec));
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
}
