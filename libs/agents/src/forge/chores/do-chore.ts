import { posix } from 'node:path';
import type { Changes } from '../edit/changes.js';
import { type CheckoutFiles, isInside } from '../edit/checkout-files.js';
import type { TextFile } from '../edit/text-file.js';
import type { Chore } from './read-chores.js';
import { relink } from './relink.js';
import { deleteFunction, type Outcome, rename } from './rename.js';

export interface ChoreTools {
  readonly files: CheckoutFiles;
  readonly changes: Changes;
  readonly mayWrite: (path: string) => boolean;
}

/** `absent` means that there is nothing of that name, as when an earlier round has done the chore. */
export type ChoreResult = { readonly done: string } | { readonly fault: string } | 'absent';

export async function doChore(chore: Chore, tools: ChoreTools): Promise<ChoreResult> {
  switch (chore.kind) {
    case 'rename': {
      const { from, to, within } = chore;
      const deed = `Renamed ${from} to ${to}`;
      return withHolders(from, deed, tools, (holders) => rename(holders, from, to, within));
    }
    case 'delete function': {
      const { name } = chore;
      return withHolders(name, `Deleted ${name}`, tools, (holders) =>
        deleteFunction(holders, name),
      );
    }
    case 'move file':
      return moveFile(chore.from, chore.to, tools);
    case 'delete file':
      return deleteFile(chore.path, tools);
  }
}

async function withHolders(
  name: string,
  deed: string,
  tools: ChoreTools,
  work: (holders: TextFile[]) => Outcome,
): Promise<ChoreResult> {
  const holders = await tools.files.holding(name);
  if (!holders) return tooWide(name);
  if (holders.length === 0) return 'absent';
  const outcome = work(holders);
  if (typeof outcome === 'string') return { fault: outcome };
  const changed = [...outcome].filter(([path, content]) =>
    holders.some((file) => file.path === path && file.content !== content),
  );
  if (changed.length === 0) return 'absent';
  const paths = changed.map(([path]) => path);
  const forbidden = outOfScope(paths, tools);
  if (forbidden) return forbidden;
  for (const [path, content] of changed) await tools.changes.write(path, content);
  return { done: `${deed} in ${paths.join(', ')}.` };
}

async function moveFile(mention: string, place: string, tools: ChoreTools): Promise<ChoreResult> {
  const { files, changes } = tools;
  const file = await files.only(mention);
  if (!file) return 'absent';
  const from = file.path;
  const to = destination(from, place);
  if (!isInside(to) || (await files.exists(to)))
    return { fault: `it cannot move ${from} to ${to}` };
  const users = await usersOf(file, to, files);
  if (!users) return tooWide(from);
  const forbidden = outOfScope([from, to, ...users.map(({ path }) => path)], tools);
  if (forbidden) return forbidden;

  if (!(await changes.move(from, to))) return { fault: `it cannot move ${from} to ${to}` };
  await changes.write(to, relink(file, from, to));
  for (const user of users) await changes.write(user.path, relink(user, from, to));
  const updated = users.map(({ path }) => path).join(', ');
  return { done: `Moved ${from} to ${to}${updated && `, and updated ${updated}`}.` };
}

function destination(from: string, place: string): string {
  if (posix.extname(place) === '') return posix.join(place, posix.basename(from));
  return posix.join(place.includes('/') ? '.' : posix.dirname(from), place);
}

async function deleteFile(mention: string, tools: ChoreTools): Promise<ChoreResult> {
  const file = await tools.files.only(mention);
  if (!file) return 'absent';
  const { path, extension } = file;
  const users = await usersOf(file, `deleted.${extension}`, tools.files);
  if (!users) return tooWide(path);
  const user = users.find(({ isProse }) => !isProse);
  if (user) return { fault: `${user.path} still uses ${path}` };
  const forbidden = outOfScope([path], tools);
  if (forbidden) return forbidden;
  await tools.changes.write(path, undefined);
  return { done: `Deleted ${path}.` };
}

/** The other files that would have to change if this one moved. */
async function usersOf(
  { path }: TextFile,
  to: string,
  files: CheckoutFiles,
): Promise<TextFile[] | undefined> {
  const { name, dir } = posix.parse(path);
  const holders = await files.holding(name === 'index' && dir ? posix.basename(dir) : name);
  return holders?.filter((file) => file.path !== path && relink(file, path, to) !== file.content);
}

function outOfScope(paths: string[], { mayWrite }: ChoreTools): ChoreResult | undefined {
  const path = paths.find((each) => !mayWrite(each));
  return path === undefined ? undefined : { fault: `${path} is outside the issue's write paths` };
}

function tooWide(name: string): ChoreResult {
  return { fault: `it cannot follow every use of ${name}` };
}
