import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { complaint, type GitOptions, type GitResult } from './git-process.js';
import { runGit, textOf, userEnvironment } from './git-process.js';
import type { LocalRepository } from './location.js';
import type { Publication } from './mirror-port.js';
import type { ObjectStore } from './object-store.js';
import { colliding, readable, splitRecords } from './raw-path.js';
import { diffTrees } from './tree-diff.js';
import { filesInTheWay } from './upstream.js';

type Setting = readonly [string, string];

const PACK_COUNT_OFFSET = 8;

/** Hooks may be tracked files, or run them, so in a user's clone they could be an agent's code. */
const INERT: Setting[] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['core.fsync', 'committed,reference'],
  ['maintenance.auto', 'false'],
  ['submodule.recurse', 'false'],
];

/** Runs git in a user's repository with their settings, but none of their programs. */
export function gitAsUser(
  folder: string,
  args: readonly string[],
  { settings = [], ...options }: GitOptions & { settings?: Setting[] } = {},
): Promise<GitResult> {
  const env = { ...userEnvironment([...INERT, ...settings]), GIT_OPTIONAL_LOCKS: '0' };
  return runGit(['-C', folder, ...args], { ...options, env, cwd: '/', detached: true });
}

/** A repository on this machine, in which somebody may be working. */
export class UserRepository {
  constructor(
    private readonly store: ObjectStore,
    private readonly location: LocalRepository,
    private readonly ref: string,
  ) {}

  async tip(): Promise<string> {
    return textOf(
      await this.git(['rev-parse', '--verify', '--quiet', this.ref], { accept: 'any' }),
    );
  }

  /** Undefined for a bare repository with the branch in no working tree: that takes a push. */
  async land(oldTip: string, newTip: string): Promise<Publication | undefined> {
    if (await this.isBeingRebased()) {
      return refused(
        `the branch is being rebased in ${this.location.url}: finish that, then retry`,
      );
    }
    const input = await this.store.pack(newTip, oldTip);
    const worktree = await this.worktreeOnBranch();
    if (!worktree && this.location.bare) return undefined;
    if (worktree && worktree.head !== oldTip) return { kind: 'moved' };

    // As in git's own fetch: many objects stay one file, which needs one fsync instead of one each.
    const many = input.readUInt32BE(PACK_COUNT_OFFSET) > 100;
    const unpack = many ? ['index-pack', '--stdin', '--fix-thin'] : ['unpack-objects', '-q'];
    const unpacked = await this.git(unpack, { input, accept: 'any' });
    if (unpacked.code !== 0) return this.refusedBy(unpacked);
    if (worktree) return this.fastForward(worktree.path, oldTip, newTip);
    const args = ['update-ref', '-m', 'cadre: land', this.ref, newTip, oldTip];
    const result = await this.git(args, { accept: 'any' });
    return result.code === 0 ? { kind: 'published' } : this.refusedBy(result);
  }

  private async fastForward(folder: string, oldTip: string, newTip: string): Promise<Publication> {
    const settings: Setting[] = [
      [`branch.${this.ref.replace('refs/heads/', '')}.mergeOptions`, ''],
      ...(await filtersOff(folder)),
    ];
    const careful = ['--ff-only', '--no-autostash', '--no-overwrite-ignore'];
    const args = ['merge', '--quiet', '--no-verify-signatures', ...careful, newTip];
    // Git writes the files before it finds the branch locked, and would leave them behind.
    if (existsSync(join(this.location.commonDir, `${this.ref}.lock`))) {
      return refused(`another git command holds ${this.ref}.lock in ${folder}: retry when it ends`);
    }
    const result = await gitAsUser(folder, args, { settings, accept: 'any' });
    if (result.code === 0) return { kind: 'published' };

    const all = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=all'];
    const status = await gitAsUser(
      folder,
      ['status', '--porcelain', '-z', '--no-renames', ...all],
      {
        settings,
      },
    );
    const own = splitRecords(status.stdout).map((record) => record.slice(3).replace(/\/$/, ''));
    const changed = (await diffTrees(this.store, oldTip, newTip)).map(({ path }) => path);
    const files = colliding(own, changed).map(readable);
    return files.length > 0 ? filesInTheWay(folder, files) : this.refusedBy(result);
  }

  private async worktreeOnBranch(): Promise<{ path: string; head: string } | undefined> {
    const listing = textOf(await this.git(['worktree', 'list', '--porcelain', '-z']));
    for (const record of listing.split('\0\0')) {
      const [, path, head, ref] =
        /^worktree ([^\0]+)\0HEAD (\w+)\0branch ([^\0]+)/.exec(record) ?? [];
      if (!path || !head || ref !== this.ref || record.includes('\0prunable')) continue;
      // Where the git folder lies elsewhere, as a submodule's does, git lists it as the main tree.
      return { path: path === this.location.commonDir ? this.location.url : path, head };
    }
    return undefined;
  }

  /** During a rebase no working tree is on the branch, and aborting it would undo a landing. */
  private async isBeingRebased(): Promise<boolean> {
    const { commonDir } = this.location;
    const linked = join(commonDir, 'worktrees');
    const names = existsSync(linked) ? await readdir(linked) : [];
    const files = [commonDir, ...names.map((name) => join(linked, name))]
      .flatMap((dir) =>
        ['rebase-merge', 'rebase-apply'].map((kind) => join(dir, kind, 'head-name')),
      )
      .filter((file) => existsSync(file));
    const refs = await Promise.all(files.map((file) => readFile(file, 'utf8')));
    return refs.some((ref) => ref.trim() === this.ref);
  }

  private refusedBy(result: GitResult): Publication {
    return refused(`git refused to land in ${this.location.url}: ${complaint(result)}`);
  }

  private git(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    return gitAsUser(this.location.url, args, options);
  }
}

/** A change's `.gitattributes` can name any filter that the user has set up. */
async function filtersOff(folder: string): Promise<Setting[]> {
  const args = ['config', '-z', '--name-only', '--get-regexp', '^filter\\.'];
  const { stdout } = await gitAsUser(folder, args, { accept: [1] });
  return splitRecords(stdout).map((key) => [readable(key), '']);
}

function refused(reason: string): Publication {
  return { kind: 'refused', reason };
}
