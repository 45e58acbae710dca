import { TextFile } from './text-file.js';
import { identifiersIn } from './words.js';

const LIST =
  /^((?:module\.exports =|export) \{|__all__ = [[(])((?<=\()[^)]*|[^}\]]*)(?=.( from)?)/gm;
const PLAIN_NAMES = /^\s*['"]?[\w$][\w$\s,'"]*$/;

export function exportsListedIn(text: string): Set<string> {
  return identifiersIn([...text.matchAll(LIST)].map(([, , names]) => names).join());
}

/** Whether the file lists its exports in a way that `withExport` cannot add to. */
export function hasIntricateExports({ content = '' }: TextFile): boolean {
  return /^(module\.exports|export \{|__all__)/m.test(content) && !plainList(content);
}

/** A model that writes one function cannot touch the list of exports, so its name is added here. */
export function withExport(file: TextFile, name: string): TextFile {
  const { path, content = '' } = file;
  const list = plainList(content);
  const marked = content.match(/^export (?:async )?\w+\*? [\w$]+/gm) ?? [];
  const isExported = exportsListedIn(content).has(name) || identifiersIn(marked.join()).has(name);
  if (!list || name.startsWith('_') || isExported) return file;

  const [, opening = '', names = ''] = list;
  const quote = /['"]/.exec(names)?.[0] ?? '';
  const gap = /^\r?\n[ \t]*/.exec(names)?.[0] ?? ' ';
  const end = list.index + opening.length + names.search(/[\s,]*$/);
  const entry = `,${gap}${quote}${name}${quote}`;
  return new TextFile(path, content.slice(0, end) + entry + content.slice(end));
}

function plainList(content: string): RegExpExecArray | undefined {
  return [...content.matchAll(LIST)].find(
    ([, , names = '', from]) => !from && PLAIN_NAMES.test(names),
  );
}
