import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { enforceLimit, Refusal } from '@cadre/domain';
import { blockedParent, entryAt, rawPath } from '@cadre/git';

export async function readInside(root: string, named: string): Promise<string | undefined> {
  const path = await pathInside(root, named);
  const entry = path === undefined ? undefined : await entryAt(root, rawPath(path));
  if (path === undefined || !entry?.isFile()) return undefined;
  enforceLimit('change', entry.size);
  return readFile(join(root, path), 'utf8');
}

export async function writeInside(
  root: string,
  named: string,
  content: string | Uint8Array | undefined,
): Promise<void> {
  const path = await pathInside(root, named);
  const entry = path === undefined ? undefined : await entryAt(root, rawPath(path));
  if (path === undefined || entry?.isDirectory()) {
    throw new Refusal('invalid', `${JSON.stringify(named)} is not a file inside the checkout`);
  }
  const file = join(root, path);
  if (content === undefined || !entry?.isFile()) await rm(file, { force: true });
  if (content === undefined) return;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, content);
}

/** Undefined for a path that leaves the checkout, passes through a link or enters `.git`. */
async function pathInside(root: string, named: string): Promise<string | undefined> {
  const path = posix.normalize(named);
  const unfit = (part: string): boolean =>
    /^(|\.|\.\.|\.git)$|\0/i.test(part) || Buffer.byteLength(part) > 255;
  if (path.split('/').some(unfit)) return undefined;
  return (await blockedParent(root, rawPath(path))) === undefined ? path : undefined;
}
