import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Parcels, RawPath } from '@cadre/git';
import type { HomeFiles, JobFiles } from '../job-site.js';
import type { RunnerCalls } from '../pod/calls.js';
import type { Peer } from '../relay/peer.js';
import type { CheckoutSpec } from '../sandbox-port.js';

/** A job's files in its pod. Each tree that is named on one side is first carried to the other. */
export class RelayedFiles implements JobFiles {
  /** The trees that both the mirror and the pod have. */
  private readonly shared = new Set<string>();
  private filled: Parcels | undefined;

  constructor(private readonly runner: () => Promise<Peer<RunnerCalls>>) {}

  async fill({ source, mirror, commit, tree: named }: CheckoutSpec): Promise<void> {
    const tree = named ?? (await mirror.treeOf(commit));
    this.filled = mirror.parcels();
    const [start, { far }] = await Promise.all([
      this.filled.packStart(commit, tree),
      this.runner(),
    ]);
    await far.fill({ ...start, commit, tree, keptFolders: [...source.cache] });
    this.shared.add(tree);
  }

  async readFile(path: string): Promise<string | undefined> {
    return (await this.runner()).far.readFile(path);
  }

  async writeFile(path: string, content: string | undefined): Promise<void> {
    return (await this.runner()).far.writeFile(path, content);
  }

  async writeHomeFile(path: string, content: string | Uint8Array | undefined): Promise<void> {
    return (await this.runner()).far.writeHomeFile(path, content);
  }

  async readHome(folders: readonly string[]): Promise<HomeFiles | undefined> {
    return (await this.runner()).far.readHome(folders);
  }

  snapshot(): Promise<string> {
    return this.bringBack('snapshot');
  }

  peek(): Promise<string> {
    return this.bringBack('peek');
  }

  async restore(tree: string): Promise<void> {
    const { far } = await this.runner();
    await this.carry(tree, this.parcels, far);
    await far.restore(tree);
  }

  async setupInputs(command: string, tree: string): Promise<string[]> {
    return (await this.runner()).far.setupInputs(command, tree);
  }

  async removeLogins(secrets: readonly string[]): Promise<void> {
    return (await this.runner()).far.removeLogins(secrets);
  }

  async markSetUp(): Promise<RawPath[]> {
    return (await this.runner()).far.markSetUp();
  }

  async packSetUp(written: readonly RawPath[], archive: Writable): Promise<void> {
    const runner = await this.runner();
    const pipe = runner.pipe();
    const packed = [runner.far.packSetUp(written, pipe), pipeline(pipe, archive)];
    await Promise.all(packed).finally(() => pipe.destroy());
  }

  async unpackSetUp(written: readonly RawPath[], archive: Readable): Promise<boolean> {
    const runner = await this.runner();
    const pipe = runner.pipe();
    const unpacked = runner.far.unpackSetUp(written, pipe);
    // An archive that is cut short fails in the pod.
    pipeline(archive, pipe).catch(() => undefined);
    return unpacked.finally(() => pipe.destroy());
  }

  private get parcels(): Parcels {
    if (this.filled) return this.filled;
    throw new Error('the job has no checkout');
  }

  private async bringBack(how: 'snapshot' | 'peek'): Promise<string> {
    const { far } = await this.runner();
    const tree = await far[how]();
    await this.carry(tree, far, this.parcels);
    return tree;
  }

  private async carry(
    tree: string,
    from: Pick<RunnerCalls, 'packTree'>,
    to: Pick<RunnerCalls, 'unpackTree'>,
  ): Promise<void> {
    if (this.shared.has(tree)) return;
    await to.unpackTree(tree, await from.packTree(tree, [...this.shared]));
    this.shared.add(tree);
  }
}
