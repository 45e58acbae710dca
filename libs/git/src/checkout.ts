import { randomUUID } from 'node:crypto';
import { cp, mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { writeAgentRepository } from './agent-repository.js';
import type { GitOptions } from './git-process.js';
import { type ObjectStore, objectId } from './object-store.js';
import { blockedParent, entryAt, isWithin, onDisk } from './raw-path.js';
import { type RawPath, rawPath, readable, splitRecords } from './raw-path.js';
import { replay, revert } from './replay.js';
import { sweep } from './sweep.js';
import { listTree, MODE, type TreeEntry } from './tree-diff.js';
import { WorkTree } from './work-tree.js';

const AGENT_INDEX = '.git/index';
const PEEK_TIMEOUT_MS = 5 * 60_000;

/** A folder of a mirror's files, in which untrusted code works. */
export class Checkout {
  readonly objectsDir: string;
  private readonly files: WorkTree;
  /** The tree that the index holds. */
  private indexed: string | undefined;
  /** The untracked files and folders that set-up wrote. */
  private setUpPaths = new Set<RawPath>();
  /** What set-up did to tracked files, as a commit. */
  private setUpEdits: string | undefined;
  /** By the file system's clock. */
  private filledAt = 0;

  constructor(
    private readonly store: ObjectStore,
    private readonly branch: string,
    private readonly folder: string,
    private readonly indexFile: string,
    options?: GitOptions,
  ) {
    this.objectsDir = join(store.dir, 'objects');
    this.files = new WorkTree(store, folder, indexFile, options);
  }

  /** Fills a new or cleaned folder. A cleaned one costs only the files that differ. */
  async fill(commit: string, tree: string, objectsDir = this.objectsDir): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    if (!this.indexed) await this.overwrite(tree);
    else if (this.indexed !== tree) {
      await this.files.git(['read-tree', '-m', '-u', this.indexed, objectId(tree)]);
    }
    this.indexed = tree;
    const { branch, indexFile } = this;
    const gitDir = join(this.folder, '.git');
    await writeAgentRepository(this.store, gitDir, { branch, commit, indexFile, objectsDir });
    this.filledAt = (await stat(join(this.folder, AGENT_INDEX))).ctimeMs;
  }

  /** The files of the tree that was last filled in or stored. */
  entries(): Promise<TreeEntry[]> {
    return listTree(this.store, this.tree);
  }

  /** Keeps all that was written since `fill` out of snapshots, and names those paths. */
  async markSetUp(): Promise<RawPath[]> {
    const start = this.tree;
    const edited = await this.files.updateTracked();
    if (edited.length > 0) this.indexed = await this.files.writeTree();
    if (this.tree !== start) {
      const parent = await this.store.commit({ tree: start, parent: undefined });
      this.setUpEdits = await this.store.commit({ tree: this.tree, parent });
    }
    // Ignored paths count too: an agent may edit `.gitignore`.
    const all = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=all'];
    const status = await this.files.git(['status', '--porcelain', '-z', '--no-renames', ...all]);
    const written = splitRecords(status.stdout)
      .filter((record) => /^[?!]/.test(record))
      .map((record) => record.slice(3).replace(/\/$/, ''));
    this.setUpPaths = new Set([...written, ...(await this.filledSubmodules())]);
    return [...edited, ...this.setUpPaths];
  }

  async snapshot(): Promise<string> {
    const [submodule] = await this.filledSubmodules();
    if (submodule !== undefined) {
      const where = readable(submodule);
      throw new Refusal('invalid', `${where} is a submodule: change it as a source of its own`);
    }
    await this.files.updateTracked();
    const found = await Promise.all([this.files.untracked(this.setUpPaths), this.forceAdded()]);
    await this.files.add(found.flat());
    this.indexed = await this.files.writeTree();
    return this.withoutSetUp(this.tree);
  }

  /**
   * A snapshot while untrusted code is at work, which leaves no trace in later ones. That code can
   * swap a folder for a link at any moment, so `launcher` must keep git from the host's files.
   */
  async peek(launcher: readonly string[]): Promise<string> {
    const indexFile = `${this.indexFile}.${randomUUID()}`;
    await cp(this.indexFile, indexFile, { preserveTimestamps: true });
    try {
      const twin = new Checkout(this.store, this.branch, this.folder, indexFile, {
        launcher,
        timeout: PEEK_TIMEOUT_MS,
      });
      twin.indexed = this.indexed;
      twin.setUpPaths = this.setUpPaths;
      twin.setUpEdits = this.setUpEdits;
      twin.filledAt = this.filledAt;
      return await twin.snapshot();
    } finally {
      await rm(indexFile, { force: true });
    }
  }

  async restore(tree: string): Promise<void> {
    const wanted = this.setUpEdits ? (await replay(this.store, this.setUpEdits, tree)).tree : tree;
    await this.reset(wanted, new Set(['.git', ...this.setUpPaths]));
  }

  /** Leaves nothing but the files of a stored tree, ready for another `fill`. */
  async clean(): Promise<void> {
    this.setUpPaths = new Set();
    this.setUpEdits = undefined;
    await this.reset(this.tree, this.setUpPaths);
  }

  private get tree(): string {
    if (this.indexed) return this.indexed;
    throw new Error('the checkout has not been filled');
  }

  private async reset(tree: string, kept: ReadonlySet<RawPath>): Promise<void> {
    const files = (await listTree(this.store, tree)).map(({ path }) => path);
    await sweep(this.folder, { files, kept, untouchedSince: this.filledAt });
    await this.overwrite(tree);
    this.indexed = tree;
  }

  private async overwrite(tree: string): Promise<void> {
    await this.files.git(['read-tree', '--reset', '-u', objectId(tree)]);
  }

  private async withoutSetUp(tree: string): Promise<string> {
    if (!this.setUpEdits) return tree;
    const result = await revert(this.store, this.setUpEdits, tree);
    for (const file of result.kind === 'conflict' ? result.files : []) {
      if (!(await entryAt(this.folder, rawPath(file)))) continue;
      throw new Refusal(
        'invalid',
        `set-up and the run changed the same lines of ${file}, so they cannot be told apart: use a setup that leaves that file alone`,
      );
    }
    return result.tree;
  }

  /** Ignored files that the agent added on purpose. Its index is read as a list of names only. */
  private async forceAdded(): Promise<RawPath[]> {
    if (await blockedParent(this.folder, AGENT_INDEX)) return [];
    const index = await entryAt(this.folder, AGENT_INDEX);
    if (!index?.isFile() || index.ctimeMs === this.filledAt) return [];
    const flags = ['--cached', '--ignored'];
    const staged = await this.files.list(flags, join(this.folder, AGENT_INDEX)).catch(() => []);
    if (staged.length === 0) return [];
    const ignored = new Set(await this.files.list(['--others', '--ignored']));
    return staged.filter(
      (path) =>
        ignored.has(path) && !isWithin(path, this.setUpPaths) && !/(^|\/)\.cadre\//.test(path),
    );
  }

  /** Submodules are empty folders, and git would pass over what is written there. */
  private async filledSubmodules(): Promise<RawPath[]> {
    if (!(await entryAt(this.folder, '.gitmodules'))) return [];
    const filled: RawPath[] = [];
    for (const { path, mode } of await this.entries()) {
      if (mode !== MODE.submodule || this.setUpPaths.has(path)) continue;
      if ((await blockedParent(this.folder, path)) !== undefined) continue;
      if (!(await entryAt(this.folder, path))?.isDirectory()) continue;
      if ((await readdir(onDisk(this.folder, path))).length > 0) filled.push(path);
    }
    return filled;
  }
}
