import { hash } from 'node:crypto';
import type { Capture, Mirror, NewCommit, Publication, Replay } from '@cadre/git';

export type Files = Readonly<Record<string, string>>;

/** Carries an effect to where it happens, and its result back. */
export type Remote = <Result>(effect: () => Result) => Promise<Result>;

/** A repository whose trees are their own names, and whose merges go file by file. */
export class MemorySource {
  tip: string;
  private readonly commits = new Map<string, NewCommit>();

  constructor(readonly identity: string) {
    this.tip = sha1(identity);
    this.commits.set(this.tip, { tree: treeOf({}), parent: '', author: '', message: '' });
  }

  /** As in git, the same commit made in another second has another id. */
  commit(commit: NewCommit): string {
    const id = sha1(JSON.stringify([commit, Math.floor(Date.now() / 1_000)]));
    this.commits.set(id, commit);
    return id;
  }

  read(id: string): NewCommit {
    const commit = this.commits.get(id);
    if (!commit) throw new Error(`${this.identity} has no commit ${id}`);
    return commit;
  }

  /** The newest first. */
  history(tip = this.tip): string[] {
    return tip ? [tip, ...this.history(this.read(tip).parent)] : [];
  }

  contains(tip: string, commit: string): boolean {
    return this.history(tip).includes(commit);
  }

  publish(oldTip: string, newTip: string): Publication {
    if (this.tip !== oldTip) return { kind: 'moved' };
    this.tip = newTip;
    return { kind: 'published' };
  }

  mirror(remote: Remote): Mirror {
    const tree = (commit: string): string => this.read(commit).tree;
    const before = (commit: string): string => tree(this.read(commit).parent);
    return {
      identity: this.identity,
      branch: 'main',
      tip: () => remote(() => this.tip),
      publish: (oldTip, newTip) => remote(() => this.publish(oldTip, newTip)),
      treeOf: (commit) => Promise.resolve(tree(commit)),
      listFiles: () => Promise.resolve([]),
      readFiles: () => Promise.resolve(new Map()),
      search: () => Promise.resolve(new Map()),
      changedPaths: (from, to) => Promise.resolve(differing(from, to)),
      capture: (base, result) => Promise.resolve(this.capture(base, result)),
      import: (bundle) => {
        const commit = Buffer.from(bundle).toString();
        return Promise.resolve({ commit, base: this.read(commit).parent, tree: tree(commit) });
      },
      replay: (commit, onto) => Promise.resolve(merge(before(commit), tree(commit), tree(onto))),
      revert: (commit, onto) => Promise.resolve(merge(tree(commit), before(commit), tree(onto))),
      commit: (commit) => Promise.resolve(this.commit(commit)),
      contains: (tip, commit) => Promise.resolve(this.contains(tip, commit)),
      landedIssues: (tip) => Promise.resolve(this.landedIssues(tip)),
      ownWorkIn: () => Promise.resolve(undefined),
      checkout: noFolder,
      parcels: noFolder,
    };
  }

  landedIssues(tip: string): Map<string, string> {
    const landed = new Map<string, string>();
    for (const commit of this.history(tip).reverse()) {
      const issue = /^Issue: (.*)/m.exec(this.read(commit).message)?.[1];
      if (issue) landed.set(issue, commit);
    }
    return landed;
  }

  private capture(base: string, tree: string): Capture {
    const paths = differing(this.read(base).tree, tree);
    const diff = paths.map((path) => `${path}\n+${filesOf(tree)[path] ?? ''}`).join('\n');
    return {
      base,
      tree,
      files: paths.map((path) => ({ path, previousPath: '', added: 1, removed: 0, binary: false })),
      fingerprint: sha1(diff),
      bundle: Buffer.from(diff && this.commit({ tree, parent: base, author: '', message: '' })),
      diff: Buffer.from(diff),
    };
  }
}

export function treeOf(files: Readonly<Record<string, string | undefined>>): string {
  return JSON.stringify(files, Object.keys(files).sort());
}

export function filesOf(tree: string): Files {
  return JSON.parse(tree) as Files;
}

function noFolder(): never {
  throw new Error('a source in memory has no folder');
}

function differing(from: string, to: string): string[] {
  const [before, after] = [filesOf(from), filesOf(to)];
  return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
}

function merge(base: string, changed: string, onto: string): Replay {
  const theirs = differing(base, onto);
  const ours = differing(base, changed);
  const files = differing(changed, onto).filter(
    (path) => ours.includes(path) && theirs.includes(path),
  );
  const fitting = ours
    .filter((path) => !files.includes(path))
    .map((path) => [path, filesOf(changed)[path]] as const);
  const tree = treeOf({ ...filesOf(onto), ...Object.fromEntries(fitting) });
  return files.length > 0 ? { kind: 'conflict', tree, files } : { kind: 'clean', tree };
}

function sha1(text: string): string {
  return hash('sha1', text);
}
