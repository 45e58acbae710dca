import { decodeBundle, unbundle } from './bundle.js';
import { capture } from './capture.js';
import { Checkout } from './checkout.js';
import type { Capture, ImportedChange, Mirror, NewCommit } from './mirror-port.js';
import type { Publication, Replay, TreeFile } from './mirror-port.js';
import { CADRE, type ObjectStore, objectId } from './object-store.js';
import { Parcels } from './parcels.js';
import { colliding, rawPath, readable } from './raw-path.js';
import { replay, revert } from './replay.js';
import { diffTrees, listTree, MODE } from './tree-diff.js';
import { filesInTheWay, type Upstream } from './upstream.js';

export class SourceMirror implements Mirror {
  private lastTip: string | undefined;
  private nextFetch: Promise<string> | undefined;

  constructor(
    readonly identity: string,
    readonly branch: string,
    private readonly store: ObjectStore,
    private readonly upstream: Upstream,
  ) {}

  /** Callers share a fetch only until it starts, so nobody gets a tip from before their call. */
  tip(): Promise<string> {
    this.nextFetch ??= Promise.resolve().then(() =>
      this.store.turns.add(async () => {
        this.nextFetch = undefined;
        this.store.tidy();
        return (this.lastTip = await this.upstream.fetch());
      }),
    );
    return this.nextFetch;
  }

  async treeOf(commit: string): Promise<string> {
    return (await this.store.linksOf(commit)).tree;
  }

  async listFiles(commit: string): Promise<TreeFile[]> {
    return (await listTree(this.store, commit, { sizes: true }))
      .filter(({ mode }) => mode !== MODE.submodule)
      .map(({ path, bytes }) => ({ path: readable(path), bytes }));
  }

  async readFiles(commit: string, paths: readonly string[]): Promise<Map<string, string>> {
    const possible = paths.filter((path) => !/^\.\.?\/|\0/.test(path));
    const blobs = await this.store.readBlobs(possible.map((path) => `${objectId(commit)}:${path}`));
    return new Map(possible.flatMap((path, at) => (blobs[at] ? [[path, String(blobs[at])]] : [])));
  }

  async search(commit: string, words: readonly string[]): Promise<Map<string, number>> {
    const input = words.filter((word) => /^[^\n\0]+$/.test(word)).join('\n');
    if (input === '') return new Map();
    const args = ['grep', '-I', '-i', '-F', '-z', '--count', '-f', '-', objectId(commit)];
    const { stdout } = await this.store.git(args, { input, accept: [1] });
    const hits = stdout.toString().matchAll(/\w+:([^\0]+)\0(\d+)\n/g);
    return new Map([...hits].map(([, path = '', count]) => [path, Number(count)]));
  }

  async changedPaths(fromTree: string, toTree: string): Promise<string[]> {
    return (await diffTrees(this.store, fromTree, toTree)).map(({ path }) => readable(path));
  }

  capture(base: string, tree: string): Promise<Capture> {
    return capture(this.store, base, tree, this.upstream.sharedHistory);
  }

  async import(bytes: Uint8Array): Promise<ImportedChange | undefined> {
    const bundle = decodeBundle(bytes);
    if (bundle.requires && !(await this.isOnBranch(bundle.requires))) return undefined;
    return unbundle(this.store, bundle);
  }

  async replay(commit: string, onto: string): Promise<Replay> {
    return replay(this.store, commit, await this.treeOf(onto));
  }

  async revert(commit: string, onto: string, first?: string): Promise<Replay> {
    return revert(this.store, commit, await this.treeOf(onto), first);
  }

  commit({ tree, parent, author, message }: NewCommit): Promise<string> {
    const [, name = author, email] = /^(.*)<([^<>\s]+)>$/.exec(author) ?? [];
    const printable = name.replace(/[<>\p{Cc}]/gu, ' ').trim();
    return this.store.commit({ tree, parent }, `${message.replaceAll('\0', '').trimEnd()}\n`, {
      ...CADRE,
      GIT_AUTHOR_NAME: /[\p{L}\p{N}]/u.test(printable) ? printable : CADRE.GIT_COMMITTER_NAME,
      GIT_AUTHOR_EMAIL: email ?? CADRE.GIT_COMMITTER_EMAIL,
    });
  }

  async landedIssues(tip: string): Promise<Map<string, string>> {
    const format = '--format=%H %(trailers:key=Issue,valueonly,separator=%x20)';
    const { stdout } = await this.store.git([
      'log',
      '--reverse',
      '--grep=^Issue: ',
      format,
      objectId(tip),
    ]);
    return new Map(
      [...stdout.toString().matchAll(/^(\w+) (\S+)$/gm)].map(([, commit = '', issue = '']) => [
        issue,
        commit,
      ]),
    );
  }

  contains(tip: string, commit: string): Promise<boolean> {
    return this.upstream.contains(tip, commit);
  }

  async ownWorkIn(
    files: readonly string[],
    base: string,
    tip: string,
  ): Promise<string | undefined> {
    const own = colliding(await this.upstream.uncommitted(base, tip), files.map(rawPath));
    return own.length > 0 ? filesInTheWay(this.identity, own.map(readable)).reason : undefined;
  }

  async publish(oldTip: string, newTip: string): Promise<Publication> {
    if (!(await this.store.isAncestor(oldTip, newTip))) {
      throw new Error(`${newTip} does not build on ${oldTip}, so it would overwrite commits`);
    }
    return this.store.turns.add(() => this.upstream.publish(oldTip, newTip));
  }

  checkout(folder: string, indexFile: string): Checkout {
    return new Checkout(this.store, this.branch, folder, indexFile);
  }

  parcels(): Parcels {
    return new Parcels(this.store, this.branch);
  }

  private async isOnBranch(commit: string): Promise<boolean> {
    if (this.lastTip && (await this.store.isAncestor(commit, this.lastTip))) return true;
    return this.store.isAncestor(commit, await this.tip());
  }
}
