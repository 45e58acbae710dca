import { enforceLimit, Refusal } from '@cadre/domain';
import { type GitOptions, type GitResult, textOf } from './git-process.js';
import type { ObjectStore } from './object-store.js';
import { entryAt, isWithin, joinRecords, type RawPath, splitRecords } from './raw-path.js';
import { MODE, parseChanges } from './tree-diff.js';

/**
 * A folder's files, seen through the store and an index that both lie outside it. Whatever the
 * folder holds under the name `.git` has no say. `git add` is not used, because it would run git
 * inside nested repositories, with their settings.
 */
export class WorkTree {
  constructor(
    private readonly store: ObjectStore,
    private readonly folder: string,
    private readonly indexFile: string,
    private readonly defaults: GitOptions = {},
  ) {}

  git(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const env = { GIT_WORK_TREE: this.folder, GIT_INDEX_FILE: this.indexFile, ...options.env };
    return this.store.git(args, { ...this.defaults, ...options, cwd: this.folder, env });
  }

  async list(flags: readonly string[], indexFile = this.indexFile): Promise<RawPath[]> {
    const args = ['ls-files', '-z', '--exclude-standard', ...flags];
    const result = await this.git(args, { env: { GIT_INDEX_FILE: indexFile } });
    const closed = /could not open directory '(.*)': Permission denied/.exec(result.stderr)?.[1];
    if (closed) throw new Refusal('invalid', `${closed} cannot be read: allow that, or ignore it`);
    return splitRecords(result.stdout);
  }

  /** Brings the files that the index knows up to date, and names those that may have changed. */
  async updateTracked(): Promise<RawPath[]> {
    const { stdout } = await this.git(['diff-files', '--raw', '-z', '--ignore-submodules=all']);
    const gone: RawPath[] = [];
    const present: RawPath[] = [];
    for (const { path, after } of parseChanges(stdout)) {
      const size = after.mode === MODE.absent ? undefined : await this.sizeOf(path);
      enforceLimit('change', size ?? 0);
      (size === undefined ? gone : present).push(path);
    }
    await this.forget(gone);
    await this.update(['--add'], present);
    return [...gone, ...present];
  }

  /** Files that are neither in the index, ignored nor within `skipped`. */
  async untracked(skipped: ReadonlySet<RawPath> = new Set()): Promise<RawPath[]> {
    const found = (await this.list(['--others'])).filter((path) => !isWithin(path, skipped));
    const nested = found.filter((path) => path.endsWith('/'));
    if (nested.length === 0) return found;

    // Git looks inside a nested repository only if the index has an entry there.
    const markers = nested.map((folder) => `${folder}.cadre`);
    const id = '1'.repeat(this.store.format === 'sha1' ? 40 : 64);
    const entries = markers.map((path) => `100644 ${id}\t${path}`);
    await this.git(['update-index', '-z', '--index-info'], { input: joinRecords(entries) });
    try {
      return await this.untracked(skipped);
    } finally {
      await this.forget(markers);
    }
  }

  /** Stores new files, after measuring them against the limits of a change. */
  async add(paths: readonly RawPath[]): Promise<void> {
    enforceLimit('files in a change', paths.length);
    const sizes = await Promise.all(paths.map((path) => this.sizeOf(path)));
    const total = sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0);
    enforceLimit('change', total);
    const files = paths.filter((_, at) => sizes[at] !== undefined);
    await this.update(['--add', '--remove', '--replace'], files);
  }

  forget(paths: readonly RawPath[]): Promise<void> {
    return this.update(['--force-remove'], paths);
  }

  async writeTree(): Promise<string> {
    return textOf(await this.git(['write-tree']));
  }

  private async update(flags: readonly string[], paths: readonly RawPath[]): Promise<void> {
    if (paths.length === 0) return;
    await this.git(['update-index', ...flags, '-z', '--stdin'], { input: joinRecords(paths) });
  }

  /** Undefined for anything that git cannot store. */
  private async sizeOf(path: RawPath): Promise<number | undefined> {
    const entry = await entryAt(this.folder, path);
    return entry?.isFile() || entry?.isSymbolicLink() ? entry.size : undefined;
  }
}
