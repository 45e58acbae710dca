import { join } from 'node:path';
import { Parcels } from '@cadre/git';
import { INSIDE } from '../isolation.js';
import { linkKeptFolders } from '../kept-folders.js';
import { SlotFiles } from '../slot-files.js';
import type { PodCheckout, RunnerCalls } from './calls.js';
import { GIT, STORE, VOLUME } from './layout.js';

const PLACES = {
  work: join(VOLUME, 'work'),
  home: join(VOLUME, 'home'),
  tmp: join(VOLUME, 'tmp'),
  cache: join(VOLUME, 'cache'),
};

/** A job's files in its pod, with a store of their own in place of the worker's mirror. */
export class PodFiles extends SlotFiles implements RunnerCalls {
  private filled: Parcels | undefined;

  constructor() {
    super({
      ...PLACES,
      dir: VOLUME,
      checkout: undefined,
      // The cache ends with the pod, and a set-up such as `go mod download` writes only there.
      setUpFolders: ['home', 'cache'],
      // The runner's container holds no file that a step may not read.
      enclose: () => [],
    });
  }

  async fill({ manifest, pack, commit, tree, keptFolders }: PodCheckout): Promise<void> {
    this.filled = await Parcels.unpackStart(join(VOLUME, 'git', STORE), manifest, pack);
    const checkout = this.filled.checkout(PLACES.work, join(VOLUME, 'index'));
    await checkout.fill(commit, tree, join(GIT, STORE, 'objects'));
    await linkKeptFolders(keptFolders, PLACES, INSIDE);
    this.folders = { ...this.folders, checkout };
  }

  packTree(tree: string, known: readonly string[]): Promise<Uint8Array> {
    return this.parcels.packTree(tree, known);
  }

  unpackTree(tree: string, pack: Uint8Array): Promise<void> {
    return this.parcels.unpackTree(tree, pack);
  }

  private get parcels(): Parcels {
    if (this.filled) return this.filled;
    throw new Error('the job has no checkout');
  }
}
