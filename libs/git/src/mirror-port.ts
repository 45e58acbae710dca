import type { FileChange, GitHost, Plain } from '@cadre/contracts';
import type { Checkout } from './checkout.js';
import type { Parcels } from './parcels.js';

/** Where a source lives: an absolute path or a git URL, and a branch unless it is the default. */
export interface SourceAddress {
  readonly repo: string;
  readonly branch: string;
  /** Whose credentials git uses. Without it, git uses its own. */
  readonly host?: Plain<GitHost> | undefined;
}

/** The difference between a base commit and a result tree, in a form that another service can import. */
export interface Capture {
  readonly base: string;
  readonly tree: string;
  /** Empty when nothing changed; `bundle` and `diff` are empty then too. */
  readonly files: Plain<FileChange>[];
  /** A hash of the changed paths with their new modes and contents, whatever the base. */
  readonly fingerprint: string;
  readonly bundle: Uint8Array;
  readonly diff: Uint8Array;
}

/** A captured change inside this mirror. Base and tree are read from the objects, not taken on trust. */
export interface ImportedChange {
  readonly commit: string;
  readonly base: string;
  readonly tree: string;
}

export type Replay =
  | { readonly kind: 'clean'; readonly tree: string }
  /** `tree` holds the change wherever it fits, and the newer content of `files`. */
  | { readonly kind: 'conflict'; readonly tree: string; readonly files: string[] };

export interface NewCommit {
  readonly tree: string;
  readonly parent: string;
  readonly author: string;
  readonly message: string;
}

export type Publication =
  | { readonly kind: 'published' }
  /** Somebody else moved the branch first. Nothing changed. */
  | { readonly kind: 'moved' }
  /** A remote's rule or a user's uncommitted files are in the way. Nothing changed. */
  | { readonly kind: 'refused'; readonly reason: string };

export interface TreeFile {
  readonly path: string;
  readonly bytes: number;
}

/** One service's private copy of a source. Only `publish` writes to the source itself. */
export interface Mirror {
  /** The same for every spelling of one repository. */
  readonly identity: string;
  readonly branch: string;

  /** The target branch's commit, as the source has it now. */
  tip(): Promise<string>;
  treeOf(commit: string): Promise<string>;
  listFiles(commit: string): Promise<TreeFile[]>;
  readFiles(commit: string, paths: readonly string[]): Promise<Map<string, string>>;
  /** For each text file that holds any of the words, in any letter case, how many lines do. */
  search(commit: string, words: readonly string[]): Promise<Map<string, number>>;

  changedPaths(fromTree: string, toTree: string): Promise<string[]>;
  capture(base: string, tree: string): Promise<Capture>;
  /** Undefined when the change's base is gone from the source, as after a forced push. */
  import(bundle: Uint8Array): Promise<ImportedChange | undefined>;
  /** Applies what `commit` changed to `onto`, as a cherry-pick would. */
  replay(commit: string, onto: string): Promise<Replay>;
  /** Takes what `commit` changed out of `onto`; with an earlier commit as `first`, all from there to `commit`. */
  revert(commit: string, onto: string, first?: string): Promise<Replay>;
  commit(commit: NewCommit): Promise<string>;

  /** The newest commit at or below `tip` for each `Issue:` trailer. */
  landedIssues(tip: string): Promise<Map<string, string>>;
  /** Whether `commit` is `tip` or below it. False for a commit that this mirror does not know. */
  contains(tip: string, commit: string): Promise<boolean>;
  /** Names the user's own edits to `files` since `base`, if any. Only a plain folder's tip holds them. */
  ownWorkIn(files: readonly string[], base: string, tip: string): Promise<string | undefined>;
  /** Moves the target branch from `oldTip` to `newTip`. Throws when the outcome is unknown. */
  publish(oldTip: string, newTip: string): Promise<Publication>;

  /** A folder to be filled from this mirror. `indexFile` lies where the folder's users cannot write. */
  checkout(folder: string, indexFile: string): Checkout;
  /** For a checkout on another machine. */
  parcels(): Parcels;
}
