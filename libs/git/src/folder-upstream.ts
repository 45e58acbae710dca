import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { enforceLimit, LIMITS, messageOf, Refusal } from '@cadre/domain';
import { applyToFolder, inspectFolder, reversed } from './folder-files.js';
import { textOf } from './git-process.js';
import type { Publication } from './mirror-port.js';
import { isObjectId, type ObjectStore } from './object-store.js';
import { type RawPath, readable } from './raw-path.js';
import { diffTrees, listTree, parseChanges, type PathChange } from './tree-diff.js';
import { filesInTheWay, type Upstream } from './upstream.js';
import { WorkTree } from './work-tree.js';

const LANDED = 'refs/cadre/landed';
const RECENT_LANDINGS = 1_000;

/**
 * A plain folder. Its tip is a commit with no parent and no clock, so mirrors agree on it without
 * sharing anything. Only the mirror that publishes knows what has landed.
 */
export class FolderUpstream implements Upstream {
  readonly sharedHistory = false;
  private readonly files: WorkTree;
  /** Names the landing under way, from before its first file is written until after its last. */
  private readonly intentFile: string;
  private last: { tree: string; commit: string } | undefined;

  constructor(
    private readonly store: ObjectStore,
    private readonly path: string,
  ) {
    this.files = new WorkTree(store, path, join(store.dir, 'folder-index'));
    this.intentFile = join(store.dir, 'landing');
  }

  async fetch(): Promise<string> {
    await this.recover();
    try {
      const tree = await this.snapshot();
      if (this.last?.tree === tree) return this.last.commit;
      const entries = await listTree(this.store, tree, { sizes: true });
      const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
      enforceLimit('files in a change', entries.length);
      enforceLimit('change', bytes);
      const commit = await this.store.commit({ tree, parent: undefined });
      await this.store.git(['update-ref', 'refs/cadre/tip', commit]);
      this.last = { tree, commit };
      return commit;
    } catch (error) {
      throw this.unusable(error);
    }
  }

  async contains(tip: string, commit: string): Promise<boolean> {
    if (await this.store.isAncestor(commit, tip)) return true;
    if (!isObjectId(commit)) return false;
    await this.store.turns.add(() => this.recover());
    const args = ['for-each-ref', '--count=1', '--contains', commit, LANDED];
    return textOf(await this.store.git(args, { accept: [129] })) !== '';
  }

  /** Whatever no landing wrote is the user's own. */
  async uncommitted(base: string, tip: string): Promise<RawPath[]> {
    const landings = [`--glob=${LANDED}`, '--min-parents=1', `--max-count=${RECENT_LANDINGS}`];
    const raw = ['--format=', '--raw', '-z', '--no-abbrev', '--no-renames'];
    const { stdout } = await this.store.git(['log', ...landings, ...raw]);
    const written = ({ path, after }: PathChange): string => `${after.id} ${path}`;
    const landed = new Set(parseChanges(stdout).map(written));
    return (await diffTrees(this.store, base, tip))
      .filter((change) => !landed.has(written(change)))
      .map(({ path }) => path);
  }

  async publish(oldTip: string, newTip: string): Promise<Publication> {
    await this.recover();
    const changes = await diffTrees(this.store, oldTip, newTip);
    const { pending, inTheWay } = await inspectFolder(this.store, this.path, changes);
    if (inTheWay.length > 0) return filesInTheWay(this.path, inTheWay.map(readable));

    await writeFile(this.intentFile, `${oldTip} ${newTip}`, { flush: true });
    try {
      await applyToFolder(this.store, this.path, pending);
    } catch (error) {
      await this.takeBack(pending);
      const reason = `cannot write to ${this.path}: ${messageOf(error)}`;
      return { kind: 'refused', reason };
    }
    await this.recordLanded(newTip);
    return { kind: 'published' };
  }

  private async snapshot(): Promise<string> {
    await this.files.forget(await this.files.list(['--cached', '--ignored']));
    await this.files.updateTracked();
    await this.files.add(await this.files.untracked());
    return this.files.writeTree();
  }

  /** Finishes a landing that was cut short, or takes it back if the user has been at its files. */
  private async recover(): Promise<void> {
    if (!existsSync(this.path)) throw new Refusal('not_found', `${this.path} no longer exists`);
    if (!existsSync(this.intentFile)) return;
    const [oldTip, newTip] = (await readFile(this.intentFile, 'utf8')).split(' ');
    if (!oldTip || !newTip) return rm(this.intentFile);
    const changes = await diffTrees(this.store, oldTip, newTip);
    const { pending, inTheWay } = await inspectFolder(this.store, this.path, changes);
    if (inTheWay.length > 0) return this.takeBack(changes);
    await applyToFolder(this.store, this.path, pending);
    await this.recordLanded(newTip);
  }

  private async takeBack(changes: readonly PathChange[]): Promise<void> {
    const { pending } = await inspectFolder(this.store, this.path, changes.map(reversed));
    await applyToFolder(this.store, this.path, pending);
    await rm(this.intentFile);
  }

  private async recordLanded(commit: string): Promise<void> {
    const durably = ['-c', 'core.fsync=committed,reference'];
    await this.store.git([...durably, 'update-ref', `${LANDED}/${commit}`, commit]);
    await rm(this.intentFile);
  }

  private unusable(error: unknown): Refusal {
    if (!(error instanceof Refusal && error.code === 'over_limit')) {
      return new Refusal('unavailable', `cannot read ${this.path}: ${messageOf(error)}`);
    }
    const limit = `${LIMITS.change.text} and ${LIMITS['files in a change'].text} files`;
    return new Refusal(
      'over_limit',
      `${this.path} is over the limit for a plain folder, ${limit}: list what is not source in a .gitignore, or make it a git repository`,
    );
  }
}
