import { type ObjectStore, objectId } from './object-store.js';
import { type RawPath, splitRecords } from './raw-path.js';

export const MODE = {
  absent: '000000',
  file: '100644',
  program: '100755',
  link: '120000',
  submodule: '160000',
};

export interface Version {
  readonly mode: string;
  readonly id: string;
}

export interface PathChange {
  readonly path: RawPath;
  readonly before: Version;
  readonly after: Version;
}

export interface TreeEntry extends Version {
  readonly path: RawPath;
  readonly bytes: number;
}

/** Reads git's `--raw -z` format, without renames. */
export function parseChanges(output: Buffer): PathChange[] {
  const records = output.toString('latin1').matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g);
  return [...records].map(([, oldMode = '', mode = '', oldId = '', id = '', path = '']) => ({
    path,
    before: { mode: oldMode, id: oldId },
    after: { mode, id },
  }));
}

export async function diffTrees(
  store: ObjectStore,
  from: string,
  to: string,
): Promise<PathChange[]> {
  if (from === to) return [];
  const args = ['diff-tree', '-r', '-z', '--raw', objectId(from), objectId(to)];
  return parseChanges((await store.git(args)).stdout);
}

/** Every file, link and submodule. Sizes cost a look at each object, so they are 0 unless asked for. */
export async function listTree(
  store: ObjectStore,
  tree: string,
  { sizes = false } = {},
): Promise<TreeEntry[]> {
  const { stdout } = await store.git(['ls-tree', sizes ? '-rlz' : '-rz', objectId(tree)]);
  return splitRecords(stdout).map((record) => {
    const tab = record.indexOf('\t');
    const [mode = '', , id = '', size] = record.slice(0, tab).split(/ +/);
    return { mode, id, bytes: Number(size) || 0, path: record.slice(tab + 1) };
  });
}
