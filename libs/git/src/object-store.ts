import { existsSync } from 'node:fs';
import { appendFile, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { type Environment, type GitOptions, type GitResult } from './git-process.js';
import { runGit, textOf } from './git-process.js';

export type ObjectFormat = 'sha1' | 'sha256';

export interface CommitLinks {
  readonly tree: string;
  readonly parent: string | undefined;
}

/** Outranks every `.gitattributes`: bytes are never converted, and no filter or driver runs. */
export const VERBATIM_ATTRIBUTES = '* -text -ident -filter -working-tree-encoding !diff !merge\n';

const SETTINGS = `[core]
hooksPath = /dev/null
fsmonitor = false
quotePath = false
[merge]
directoryRenames = false
[gc]
cruftPacks = true
autoDetach = false
pruneExpire = 2.weeks.ago
[maintenance]
auto = false
`;

const NO_USER_SETTINGS = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
};

export const CADRE = { GIT_COMMITTER_NAME: 'Cadre', GIT_COMMITTER_EMAIL: 'cadre@cadre.invalid' };

/** With no clock in it, a commit has the same id in every mirror. */
const TIMELESS = {
  ...CADRE,
  GIT_AUTHOR_NAME: CADRE.GIT_COMMITTER_NAME,
  GIT_AUTHOR_EMAIL: CADRE.GIT_COMMITTER_EMAIL,
  GIT_AUTHOR_DATE: '2000-01-01T00:00:00Z',
  GIT_COMMITTER_DATE: '2000-01-01T00:00:00Z',
};

const TIDY_EVERY_MS = 60 * 60 * 1000;

export function isObjectId(text: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

/** Keeps anything but an id out of git's arguments. */
export function objectId(text: string): string {
  if (isObjectId(text)) return text;
  throw new Refusal('invalid', `${JSON.stringify(text)} is not the id of a commit or tree`);
}

/** A bare repository that only Cadre writes to, untouched by anybody's git settings. */
export class ObjectStore {
  /** Whatever reads or moves the source's branch takes its turn here. */
  readonly turns = new PQueue({ concurrency: 1 });
  private readonly links = new LRUCache<string, CommitLinks>({ max: 2000 });
  private tidiedAt = Date.now();

  private constructor(
    readonly dir: string,
    readonly format: ObjectFormat,
    /** Patterns of files that are never picked up, beside those that a tree ignores itself. */
    readonly excludes: string,
  ) {}

  static async open(dir: string, format: ObjectFormat, excludes: string): Promise<ObjectStore> {
    if (existsSync(dir)) await removeLeftovers(dir);
    else await create(dir, format);
    await writeFile(join(dir, 'info/attributes'), VERBATIM_ATTRIBUTES);
    await writeFile(join(dir, 'info/exclude'), excludes);
    return new ObjectStore(dir, format, excludes);
  }

  git(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const env = { ...NO_USER_SETTINGS, GIT_DIR: this.dir, ...options.env };
    return runGit(args, { cwd: this.dir, ...options, env });
  }

  async linksOf(commit: string): Promise<CommitLinks> {
    const known = this.links.get(commit);
    if (known) return known;
    const text = textOf(await this.git(['cat-file', 'commit', objectId(commit)]));
    return this.noteLinks(commit, text);
  }

  /** The commit that a ref of Cadre's own names. Its links come from the same process. */
  async resolve(ref: string): Promise<string> {
    const text = textOf(await this.git(['cat-file', '--batch'], { input: `${ref}\n` }));
    const [head, commit] = /^(\w+) commit \d+\n/.exec(text) ?? [];
    if (!head || !commit) throw new Error(`${ref} names no commit in ${this.dir}`);
    this.noteLinks(commit, text.slice(head.length));
    return commit;
  }

  async commit(
    { tree, parent }: CommitLinks,
    message = 'Snapshot\n',
    people: Environment = TIMELESS,
  ): Promise<string> {
    const args = ['commit-tree', objectId(tree), ...(parent ? ['-p', objectId(parent)] : [])];
    const commit = textOf(await this.git(args, { input: message, env: people }));
    this.links.set(commit, { tree, parent });
    return commit;
  }

  async isAncestor(commit: string, tip: string): Promise<boolean> {
    if (!isObjectId(commit)) return false;
    // The commits that were just made or read usually answer it without a process.
    for (let at: string | undefined = tip; at; at = this.links.peek(at)?.parent) {
      if (at === commit) return true;
    }
    const args = ['merge-base', '--is-ancestor', commit, objectId(tip)];
    const result = await this.git(args, { accept: [1, 128] });
    if (result.code === 128 && !result.stderr.includes(commit)) throw new Error(result.stderr);
    return result.code === 0;
  }

  /** The objects that `commit` has and `known` lacks. */
  async pack(commit: string, known: string | undefined): Promise<Buffer> {
    const input = `${objectId(commit)}\n${known ? `^${objectId(known)}\n` : ''}`;
    const args = ['pack-objects', '--quiet', '--stdout', '--revs', '--thin', '--delta-base-offset'];
    return (await this.git(args, { input })).stdout;
  }

  /** The contents of each named blob; undefined for a name that is missing or no blob. */
  async readBlobs(names: readonly string[]): Promise<(Buffer | undefined)[]> {
    if (names.length === 0) return [];
    const input = names.map((name) => `${name}\0`).join('');
    const { stdout } = await this.git(['cat-file', '--batch', '-z'], { input });
    let at = 0;
    return names.map((name) => {
      const missing = Buffer.from(`${name} missing\n`);
      if (missing.equals(stdout.subarray(at, at + missing.length))) {
        at += missing.length;
        return undefined;
      }
      const start = stdout.indexOf('\n', at) + 1;
      const [, type, size] = stdout.toString('latin1', at, start - 1).split(' ');
      at = size === undefined ? start : start + Number(size) + 1;
      return type === 'blob' ? stdout.subarray(start, at - 1) : undefined;
    });
  }

  /** Packs the store now and then. Unlanded objects stay two weeks, far longer than any job. */
  tidy(): void {
    if (Date.now() - this.tidiedAt < TIDY_EVERY_MS) return;
    this.tidiedAt = Date.now();
    // A failure costs only disk space, until the next try.
    this.git(['gc', '--auto', '--quiet']).catch(() => undefined);
  }

  private noteLinks(commit: string, text: string): CommitLinks {
    const [, tree = '', parent] = /^tree (\w+)\n(?:parent (\w+))?/.exec(text) ?? [];
    this.links.set(commit, { tree, parent });
    return { tree, parent };
  }
}

/** A store appears under its name only when it is whole. */
async function create(dir: string, format: ObjectFormat): Promise<void> {
  const draft = `${dir}.draft`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(join(draft, 'info'), { recursive: true, mode: 0o700 });
  const args = ['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, draft];
  await runGit(args, { env: NO_USER_SETTINGS });
  await appendFile(join(draft, 'config'), SETTINGS);
  await rename(draft, dir);
}

async function removeLeftovers(dir: string): Promise<void> {
  const refs = await readdir(join(dir, 'refs'), { recursive: true });
  const names = [...(await readdir(dir)), ...refs.map((name) => join('refs', name))];
  for (const name of names.filter((each) => /\.lock$|^scratch-/.test(each))) {
    await rm(join(dir, name), { force: true });
  }
}
