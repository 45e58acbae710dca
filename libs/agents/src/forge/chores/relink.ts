import { posix } from 'node:path';
import type { TextFile } from '../edit/text-file.js';

const RELATIVE = /(?<=['"(])\.\.?\/[\w@./-]*(?=['")])/g;

const withoutExtension = (path: string): string => path.replace(/\.\w+$/, '');
const literally = (text: string): string => text.replace(/[.$]/g, '\\$&');

/** A file's content once `from` has moved to `to`: relative imports, Python modules and whole paths. */
export function relink(file: TextFile, from: string, to: string): string {
  const isMoved = file.path === from;
  const folder = posix.dirname(isMoved ? to : file.path);
  const relinked = (file.content ?? '').replace(RELATIVE, (link) => {
    const target = posix.join(posix.dirname(file.path), link);
    const moved = movedTarget(target, from, to);
    if (moved === undefined && (!isMoved || folder === posix.dirname(from))) return link;
    return posix.relative(folder, moved ?? target).replace(/^(?!\.\.(\/|$))/, './');
  });
  const whole = new RegExp(`(?<![\\w@./-])${literally(from)}(?![\\w/-])`, 'g');
  const text = relinked.replace(whole, () => to);
  return file.extension === 'py' && from.endsWith('.py')
    ? relinkPython(text, file.path, from, to)
    : text;
}

/** An import may leave out the extension, or say `.js` for `.ts`. */
function movedTarget(target: string, from: string, to: string): string | undefined {
  if (target === from) return to;
  if (!/\.[cm]?[jt]sx?$/.test(from)) return undefined;
  if (target === withoutExtension(from) || `${target}/index` === withoutExtension(from))
    return withoutExtension(to);
  const isCompiled =
    /\.[cm]?js$/.test(target) && withoutExtension(target) === withoutExtension(from);
  return isCompiled ? withoutExtension(to) + posix.extname(target) : undefined;
}

function relinkPython(text: string, path: string, from: string, to: string): string {
  const moduleOf = (file: string): string =>
    withoutExtension(file)
      .replace(/^src\//, '')
      .replaceAll('/', '.');
  const [before, after] = [moduleOf(from), moduleOf(to)];
  const [stem, newStem] = [posix.parse(from).name, posix.parse(to).name];
  const isImported = new RegExp(`^\\s*import ${literally(before)}\\r?$`, 'm').test(text);
  const uses = isImported ? `(?<![\\w.])` : `(?<=^\\s*(?:from|import) )`;
  const absolute = text.replace(new RegExp(`${uses}${literally(before)}(?!\\w)`, 'gm'), after);
  const parent = (module: string): string => module.split('.').slice(0, -1).join('.');
  const fromParent = new RegExp(
    `(?<=^\\s*)from ${literally(parent(before))} import ${stem}(?=\\r?$)`,
    'gm',
  );
  const result = absolute.replace(
    fromParent,
    `${parent(after) && `from ${parent(after)} `}import ${newStem}${newStem === stem ? '' : ` as ${stem}`}`,
  );
  if (posix.dirname(path) !== posix.dirname(from)) return result;
  const sibling = posix.dirname(to) === posix.dirname(from) ? `.${newStem}` : after;
  return result.replace(new RegExp(`(?<=^\\s*from )\\.${stem}(?= )`, 'gm'), sibling);
}
