import { createHash } from 'node:crypto';
import { chmod, mkdir, readdir, readFile, readlink } from 'node:fs/promises';
import { rename, rm, rmdir, symlink, writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import type { ObjectStore } from './object-store.js';
import { blockedParent, entryAt, onDisk, parentsOf, type RawPath } from './raw-path.js';
import { MODE, type PathChange, type Version } from './tree-diff.js';

export const DRAFT_NAME = '.cadre-draft';

export interface Inspection {
  /** Changes whose file is still as it was before. */
  readonly pending: PathChange[];
  /** What is neither as before nor as after, and so is the user's. */
  readonly inTheWay: RawPath[];
}

export function reversed({ path, before, after }: PathChange): PathChange {
  return { path, before: after, after: before };
}

export async function inspectFolder(
  store: ObjectStore,
  root: string,
  changes: readonly PathChange[],
): Promise<Inspection> {
  const leaving = new Set(changes.filter(isRemoval).map(({ path }) => path));
  const pending: PathChange[] = [];
  const inTheWay = new Set<RawPath>();
  for (const change of changes) {
    const parent = await blockedParent(root, change.path);
    const now = parent === undefined ? await versionAt(store, root, change.path) : undefined;
    if (matches(now, change.after)) continue;
    const occupants = parent === undefined ? await filesBelow(root, change.path) : [parent];
    const obstacles = matches(now, change.before)
      ? occupants.filter((path) => !leaving.has(path))
      : [change.path];
    for (const path of obstacles) inTheWay.add(path);
    if (obstacles.length === 0) pending.push(change);
  }
  return { pending, inTheWay: [...inTheWay] };
}

/** Each file is replaced in one step, so none is ever half written. */
export async function applyToFolder(
  store: ObjectStore,
  root: string,
  changes: readonly PathChange[],
): Promise<void> {
  const writes = changes.filter((change) => !isRemoval(change));
  const blobs = await store.readBlobs(writes.map(({ after }) => after.id));
  for (const { path } of changes.filter(isRemoval)) {
    await rm(onDisk(root, path));
    for (const parent of parentsOf(path).reverse()) {
      if ((await readdir(onDisk(root, parent))).length > 0) break;
      await rmdir(onDisk(root, parent));
    }
  }
  for (const [at, { path, after }] of writes.entries()) {
    const content = blobs[at];
    if (!content) throw new Error(`the mirror lacks the object ${after.id}`);
    await replaceFile(root, path, after.mode, content);
  }
}

async function replaceFile(
  root: string,
  path: RawPath,
  mode: string,
  content: Buffer,
): Promise<void> {
  const folder = posix.dirname(path);
  const draft = onDisk(root, `${folder}/${DRAFT_NAME}`);
  const old = await entryAt(root, path);
  await mkdir(onDisk(root, folder), { recursive: true });
  await rm(draft, { force: true });
  const program = mode === MODE.program;
  if (mode === MODE.link) await symlink(content, draft);
  else await writeFile(draft, content, { mode: program ? 0o777 : 0o666, flush: true });
  if (old?.isFile() && mode !== MODE.link) {
    // A private file stays private.
    await chmod(draft, (old.mode & 0o666) | (program ? (old.mode & 0o444) >> 2 : 0));
  }
  if (old?.isDirectory()) await rm(onDisk(root, path), { recursive: true });
  await rename(draft, onDisk(root, path));
}

function isRemoval({ after }: PathChange): boolean {
  return after.mode === MODE.absent;
}

function matches(now: Version | undefined, wanted: Version): boolean {
  return now ? now.mode === wanted.mode && now.id === wanted.id : wanted.mode === MODE.absent;
}

async function versionAt(
  store: ObjectStore,
  root: string,
  path: RawPath,
): Promise<Version | undefined> {
  const entry = await entryAt(root, path);
  if (!entry || entry.isDirectory()) return undefined;
  const link = entry.isSymbolicLink();
  if (!link && !entry.isFile()) return { mode: 'special', id: '' };
  const file = onDisk(root, path);
  const content = link ? await readlink(file, 'buffer') : await readFile(file);
  const hash = createHash(store.format).update(`blob ${content.length}\0`).update(content);
  const mode = link ? MODE.link : entry.mode & 0o100 ? MODE.program : MODE.file;
  return { mode, id: hash.digest('hex') };
}

async function filesBelow(root: string, path: RawPath): Promise<RawPath[]> {
  if (!(await entryAt(root, path))?.isDirectory()) return [];
  const found: RawPath[][] = [];
  for (const entry of await readdir(onDisk(root, path), {
    encoding: 'latin1',
    withFileTypes: true,
  })) {
    const child = `${path}/${entry.name}`;
    found.push(entry.isDirectory() ? await filesBelow(root, child) : [child]);
  }
  return found.flat();
}
