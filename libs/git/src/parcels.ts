import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { Checkout } from './checkout.js';
import { complaint, requireVersion, runGit, textOf } from './git-process.js';
import { type ObjectFormat, ObjectStore, objectId } from './object-store.js';

/** What a store needs, beside its objects, to stand in for a mirror on another machine. */
export interface Manifest {
  readonly format: ObjectFormat;
  readonly excludes: string;
  readonly branch: string;
  /** The commits whose parents are left out. */
  readonly shallow: readonly string[];
}

const HISTORY_COMMITS = 100;

/** Carries objects between a mirror and a checkout of it that lies on another machine. */
export class Parcels {
  constructor(
    private readonly store: ObjectStore,
    private readonly branch: string,
  ) {}

  /** Makes the far side's store. */
  static async unpackStart(dir: string, manifest: Manifest, pack: Uint8Array): Promise<Parcels> {
    const { format, excludes, branch, shallow } = manifest;
    requireVersion(textOf(await runGit(['--version'], { cwd: '/' })));
    const store = await ObjectStore.open(dir, format, excludes);
    if (shallow.length > 0) await writeFile(join(dir, 'shallow'), `${shallow.join('\n')}\n`);
    await store.git(['index-pack', '--stdin'], { input: pack });
    return new Parcels(store, branch);
  }

  /** A commit with its recent history, and a tree to start from. */
  async packStart(commit: string, tree: string): Promise<{ manifest: Manifest; pack: Buffer }> {
    const { format, excludes } = this.store;
    const shallow = await this.edgeOfHistory(objectId(commit));
    const revisions = [...shallow.map((id) => `--shallow ${id}`), commit, objectId(tree)];
    const manifest = { format, excludes, branch: this.branch, shallow };
    return { manifest, pack: await this.pack(revisions) };
  }

  /** The objects of `tree` that none of the `known` trees has. */
  packTree(tree: string, known: readonly string[]): Promise<Buffer> {
    return this.pack([objectId(tree), ...known.map((each) => `^${objectId(each)}`)]);
  }

  /** Takes nothing on trust: every object must be well formed, and the tree whole. */
  async unpackTree(tree: string, pack: Uint8Array): Promise<void> {
    const args = ['index-pack', '--stdin', '--strict'];
    const result = await this.store.git(args, { input: pack, accept: 'any' });
    if (result.code !== 0)
      throw new Refusal('invalid', `the run's files cannot be stored: ${complaint(result)}`);
    await this.store.git(['cat-file', '-e', `${objectId(tree)}^{tree}`]);
  }

  checkout(folder: string, indexFile: string): Checkout {
    return new Checkout(this.store, this.branch, folder, indexFile);
  }

  private async pack(revisions: readonly string[]): Promise<Buffer> {
    const args = ['pack-objects', '--quiet', '--stdout', '--revs', '--delta-base-offset'];
    return (await this.store.git(args, { input: `${revisions.join('\n')}\n` })).stdout;
  }

  private async edgeOfHistory(commit: string): Promise<string[]> {
    const args = ['rev-list', '--parents', `--max-count=${HISTORY_COMMITS}`, commit];
    const lines = textOf(await this.store.git(args)).split('\n');
    const commits = lines.map((line) => line.split(' '));
    const kept = new Set(commits.map(([id]) => id));
    const file = join(this.store.dir, 'shallow');
    const cutAlready = existsSync(file) ? await readFile(file, 'utf8') : '';
    return commits.flatMap(([id = '', ...parents]) =>
      cutAlready.includes(id) || parents.some((parent) => !kept.has(parent)) ? [id] : [],
    );
  }
}
