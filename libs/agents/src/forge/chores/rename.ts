import { posix } from 'node:path';
import { findDeclarations, findDefinitions } from '../edit/definitions.js';
import { replacePieces } from '../edit/syntax.js';
import type { Span, TextFile } from '../edit/text-file.js';
import { looksLikeCode, pathsIn, wholeName } from '../edit/words.js';

const LONGEST_LINE = 500;

/** New content by path, which is empty when there is no such name, or why the work cannot be done. */
export type Outcome = Map<string, string> | string;

/** Renames a function, type, constant or field in all of `holders`, or a local name in its function. */
export function rename(holders: TextFile[], from: string, to: string, within: string): Outcome {
  const code = holders.filter((file) => !file.isProse);
  const [path] = pathsIn(within);
  const homes = code.filter((file) => !path || `/${file.path}`.endsWith(`/${path}`));
  const [site, other] = code.flatMap((file) => sitesOf(file, from));
  const mayBeLocal = !site && (path !== undefined || within === '');
  const [local, second] = homes.flatMap((file) =>
    findDefinitions(file.lines)
      .filter((each) => wholeName(from).test(file.text(each)))
      .filter((each) => each.name === within || (mayBeLocal && isOnlyIn(file, each, from)))
      .map((span) => ({ file, span })),
  );
  if (second) return `more than one function has the name ${from}`;
  if (local) return renameLocal(local.file, local.span, from, to);
  if (!site || !homes.includes(site.file)) return new Map();
  if (other)
    return `${from} is defined more than once, in ${site.file.path} and ${other.file.path}`;

  const { dir, name: stem } = posix.parse(site.file.path);
  const modules = [stem, posix.basename(dir)].filter(Boolean);
  const knowsIt = (file: TextFile): boolean =>
    looksLikeCode(from) ||
    file === site.file ||
    (!file.isProse && posix.dirname(file.path) === dir && file.extension === 'go') ||
    (!file.isProse && modules.some((name) => wholeName(name).test(file.content ?? '')));
  // In another language or in data, the same name is another thing.
  const isKin = ({ isProse, isScript, extension }: TextFile): boolean =>
    isProse || extension === site.file.extension || (isScript && site.file.isScript);
  const renamed = new Map<string, string>();
  for (const file of holders.filter(isKin).filter(knowsIt)) {
    const content = file.content ?? '';
    const aliases = [...content.matchAll(/\bimport (?:\*|[\w.]+) as (\w+)|(\w+) = require\(/g)];
    const qualifiers = [...modules, 'exports', ...aliases.map(([, one, two]) => one ?? two)];
    const isMeant = (qualifier: string | undefined, line: string): boolean => {
      if (site.isMember)
        return qualifier !== undefined || looksLikeCode(from) || declares(line, from);
      return qualifier === undefined || looksLikeCode(from) || qualifiers.includes(qualifier);
    };
    if (!file.isProse && renameIn(file, content, to, '', isMeant) !== content)
      return `${file.path} already uses the name ${to}`;
    renamed.set(file.path, renameIn(file, content, from, to, isMeant));
  }
  return renamed;
}

function isOnlyIn({ lines }: TextFile, { start, end }: Span, name: string): boolean {
  return !wholeName(name).test(lines.toSpliced(start, end - start).join('\n'));
}

function renameLocal(file: TextFile, span: Span, from: string, to: string): Outcome {
  const text = file.text(span);
  const isBare = (qualifier: string | undefined): boolean => qualifier === undefined;
  if (renameIn(file, text, to, '', isBare) !== text)
    return `${file.path} already uses the name ${to}`;
  const lines = renameIn(file, text, from, to, isBare).split('\n');
  return new Map([[file.path, file.replace(span, lines)]]);
}

interface Site {
  readonly file: TextFile;
  readonly isMember: boolean;
}

/** Where a file defines the name. */
function sitesOf(file: TextFile, name: string): Site[] {
  const declarations = findDeclarations(file.lines);
  const named = [...findDefinitions(file.lines), ...declarations].filter(
    (each) => each.name === name,
  );
  if (named.length > 0)
    return named.map((each) => ({ file, isMember: 'owner' in each && each.owner !== '' }));
  const isField =
    declarations.some(
      (each) =>
        each.isType &&
        file.lines.slice(each.start + 1, each.end).some((line) => declares(line, name)),
    ) ||
    file.lines.some((line) => /^\s*(?:self|this)\.([\w$]+)(?::[^=]+)? = /.exec(line)?.[1] === name);
  return isField ? [{ file, isMember: true }] : [];
}

/** Whether the line opens a method or a field of this name, or gives the field a value. */
function declares(line: string, name: string): boolean {
  const opening =
    /^\s*(?:(?:def|async|static|get|set|public|private|protected|readonly) |func \([^)]*\) )*([\w$]+)(?:[(:?<]| +[\w*[])/;
  return opening.exec(line)?.[1] === name;
}

/** Strings are data, and keep their text. In comments and prose, an English word is left alone too. */
function renameIn(
  file: TextFile,
  text: string,
  from: string,
  to: string,
  isMeant: (qualifier: string | undefined, line: string) => boolean,
): string {
  const inWords = (words: string): string =>
    words.replace(wholeName(from, 'g'), (name, at: number) => {
      const isSubject = /^\/\/ $/.test(words.slice(0, at));
      return looksLikeCode(name) || isSubject || words[at - 1] === '`' ? to : name;
    });
  if (file.isProse) return inWords(text);

  return replacePieces(file, text, ({ kind, text: piece, index, slots }) => {
    if (!piece.includes(from)) return piece;
    if (kind === 'comment') return inWords(piece);
    if (slots) return piece.replace(slots, (code) => renameIn(file, code, from, to, isMeant));
    const near = text.slice(Math.max(0, index - LONGEST_LINE), index);
    const before = near.slice(near.lastIndexOf('\n') + 1);
    if (kind === 'string')
      return before.startsWith('__all__') ? piece.replace(wholeName(from), () => to) : piece;
    const qualifier = /([\w$]*)(?<!\.\.)\.$/.exec(before.slice(-100))?.[1];
    return piece === from && isMeant(qualifier, before + text.slice(index, index + 200))
      ? to
      : piece;
  });
}

/** Deletes a function that nothing else speaks of. */
export function deleteFunction(holders: TextFile[], name: string): Outcome {
  const code = holders.filter((file) => !file.isProse);
  const [found] = code.flatMap((file) =>
    findDefinitions(file.lines).flatMap((span) => (span.name === name ? [{ file, span }] : [])),
  );
  if (!found) return new Map();
  const { file } = found;
  let { start, end } = found.span;
  const isBlank = (at: number): boolean => file.lines[at]?.trim() === '';
  if (isBlank(start - 1)) while (isBlank(start - 1)) start--;
  else while (isBlank(end)) end++;
  const left = file.with({ start, end }, []);
  const user = code
    .map((each) => (each === file ? left : each))
    .find((each) => renameIn(each, each.content ?? '', name, '', () => true) !== each.content);
  return user ? `${user.path} still uses ${name}` : new Map([[file.path, left.content ?? '']]);
}
