import { hash } from 'node:crypto';
import { enforceLimit } from '@cadre/domain';
import { encodeBundle } from './bundle.js';
import type { Capture } from './mirror-port.js';
import type { ObjectStore } from './object-store.js';
import { joinRecords, readable } from './raw-path.js';
import { diffTrees, type PathChange } from './tree-diff.js';

const NOTHING = new Uint8Array();

/** With `sharedHistory` the bundle leaves out the base, which every mirror gets from the source. */
export async function capture(
  store: ObjectStore,
  base: string,
  tree: string,
  sharedHistory: boolean,
): Promise<Capture> {
  const changes = await diffTrees(store, (await store.linksOf(base)).tree, tree);
  const facts = { base, tree, fingerprint: fingerprintOf(changes) };
  if (changes.length === 0) return { ...facts, files: [], bundle: NOTHING, diff: NOTHING };
  enforceLimit('files in a change', changes.length);

  const commit = await store.commit({ tree, parent: base });
  const requires = sharedHistory ? base : undefined;
  const [{ stdout }, pack] = await Promise.all([
    store.git(['diff-tree', '-r', '-z', '--find-renames', '--numstat', '--patch', base, tree]),
    store.pack(commit, requires),
  ]);
  const endOfCounts = stdout.indexOf('\0\0') + 1;
  const diff = stdout.subarray(endOfCounts + 1);
  enforceLimit('change', Math.max(diff.length, sharedHistory ? pack.length : 0));
  return {
    ...facts,
    files: parseCounts(stdout.toString('latin1', 0, endOfCounts)),
    bundle: encodeBundle(store, { commit, requires, pack }),
    diff,
  };
}

function fingerprintOf(changes: readonly PathChange[]): string {
  const records = changes.map(({ path, after }) => `${after.mode} ${after.id} ${path}`);
  return hash('sha256', joinRecords(records.sort()));
}

function parseCounts(numstat: string): Capture['files'] {
  const records = numstat.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  return [...records].map(([, added, removed, previous = '', path = '']) => ({
    path: readable(path),
    previousPath: readable(previous),
    added: Number(added) || 0,
    removed: Number(removed) || 0,
    binary: added === '-',
  }));
}
