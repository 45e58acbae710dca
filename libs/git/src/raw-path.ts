import type { Stats } from 'node:fs';
import { lstat } from 'node:fs/promises';

/** A path inside a tree with one character for each byte, so that names in any encoding survive. */
export type RawPath = string;

export function rawPath(path: string): RawPath {
  return Buffer.from(path).toString('latin1');
}

export function readable(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString();
}

export function onDisk(root: string, path: RawPath): Buffer {
  return Buffer.from(`${rawPath(root)}/${path}`, 'latin1');
}

export function splitRecords(output: Buffer): string[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function joinRecords(records: readonly string[]): Buffer {
  return Buffer.from(records.map((record) => `${record}\0`).join(''), 'latin1');
}

/** The folders above a path, outermost first. */
export function parentsOf(path: RawPath): RawPath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

export function isWithin(path: RawPath, roots: ReadonlySet<RawPath>): boolean {
  return roots.has(path) || parentsOf(path).some((parent) => roots.has(parent));
}

/** Those of `paths` that are one of `others`, or lie inside or above one. */
export function colliding(paths: readonly RawPath[], others: readonly RawPath[]): RawPath[] {
  const roots = new Set(others);
  const above = new Set(others.flatMap(parentsOf));
  return paths.filter((path) => above.has(path) || isWithin(path, roots));
}

/** What is at a path, without following a link at its end. */
export async function entryAt(root: string, path: RawPath): Promise<Stats | undefined> {
  try {
    return await lstat(onDisk(root, path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** The link or file that stands where a path needs a folder. */
export async function blockedParent(root: string, path: RawPath): Promise<RawPath | undefined> {
  for (const parent of parentsOf(path)) {
    const entry = await entryAt(root, parent);
    if (!entry) return undefined;
    if (!entry.isDirectory()) return parent;
  }
  return undefined;
}
