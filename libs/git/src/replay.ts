import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { textOf } from './git-process.js';
import type { Replay } from './mirror-port.js';
import type { ObjectStore } from './object-store.js';
import { colliding, joinRecords, type RawPath, readable, splitRecords } from './raw-path.js';
import { diffTrees } from './tree-diff.js';

/** Applies what `commit` changed to the tree `onto`. */
export async function replay(store: ObjectStore, commit: string, onto: string): Promise<Replay> {
  const { tree } = await store.linksOf(commit);
  const parent = await parentOf(store, commit);
  if ((await store.linksOf(parent)).tree === onto) return { kind: 'clean', tree };

  // With the change's own parent under both sides, that parent is the merge base.
  const ours = await store.commit({ tree: onto, parent });
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, commit];
  const result = await store.git(args, { accept: [1] });
  const [merged, ...names] = splitRecords(result.stdout);
  if (merged === undefined) throw new Error(`git merge-tree failed: ${result.stderr}`);
  if (result.code === 0) return { kind: 'clean', tree: merged };

  // Where a file meets a folder, git moves the file aside to `name~commit`.
  const aside = new RegExp(`~(${ours}|${commit})$`);
  const files = [...new Set(names.map((name) => name.replace(aside, '')))];
  return {
    kind: 'conflict',
    tree: await withoutConflicts(store, onto, merged, [...files, ...names]),
    files: files.map(readable),
  };
}

/** Takes what the commits from `first` to `commit` changed out of the tree `onto`. */
export async function revert(
  store: ObjectStore,
  commit: string,
  onto: string,
  first = commit,
): Promise<Replay> {
  const parent = await parentOf(store, commit);
  // A merge holds all of its branch, so `first` counts only where it lies on the line below.
  const isBelow = first !== commit && (await store.isAncestor(first, parent));
  const { tree } = await store.linksOf(isBelow ? await parentOf(store, first) : parent);
  return replay(store, await store.commit({ tree, parent: commit }), onto);
}

async function parentOf(store: ObjectStore, commit: string): Promise<string> {
  const { parent } = await store.linksOf(commit);
  if (parent) return parent;
  throw new Refusal('invalid', `${commit} is a first commit, so it is no change to anything`);
}

async function withoutConflicts(
  store: ObjectStore,
  onto: string,
  merged: string,
  conflicts: readonly RawPath[],
): Promise<string> {
  const changes = await diffTrees(store, onto, merged);
  const paths = changes.map(({ path }) => path);
  const skipped = new Set(colliding(paths, conflicts));
  const entries = changes
    .filter(({ path }) => !skipped.has(path))
    .map(({ path, after }) => `${after.mode} ${after.id}\t${path}`);
  if (entries.length === 0) return onto;

  const env = { GIT_INDEX_FILE: join(store.dir, `scratch-${randomUUID()}`) };
  try {
    await store.git(['read-tree', onto], { env });
    await store.git(['update-index', '-z', '--index-info'], { env, input: joinRecords(entries) });
    return textOf(await store.git(['write-tree'], { env }));
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}
