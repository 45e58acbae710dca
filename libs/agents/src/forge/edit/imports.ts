import { posix } from 'node:path';
import { findDeclarations, findDefinitions } from './definitions.js';
import { bareCode } from './syntax.js';
import type { TextFile } from './text-file.js';
import { identifiersIn } from './words.js';

const GO_PACKAGES =
  'bufio bytes context encoding/json errors fmt io log maps math net/http net/url os path/filepath regexp slices sort strconv strings sync time unicode unicode/utf8';
const PYTHON_MODULES =
  'collections copy datetime functools heapq itertools json logging math os random re statistics string sys time';

/** A model that writes one function cannot touch the imports, so those that it needs are added here. */
export function mendImports(before: TextFile, after: TextFile, others: TextFile[]): TextFile {
  const [old, now] = [bareCode(before), bareCode(after)];
  const isNew = (name: string): boolean =>
    qualifies(name, now) &&
    !qualifies(name, old) &&
    !new RegExp(`(?<![\\w.])${name}\\b(?!\\.)`).test(now);
  if (after.extension === 'go') {
    const needed = GO_PACKAGES.split(' ').filter((path) => isNew(posix.basename(path)));
    const isDropped = (name: string): boolean => qualifies(name, old) && !qualifies(name, now);
    return needed.reduce(withGoImport, withoutGoImports(after, isDropped));
  }
  const modules = after.extension === 'py' ? PYTHON_MODULES.split(' ').filter(isNew) : [];
  const [known, used] = [identifiersIn(old), identifiersIn(now)];
  const own = new Set(topLevelNames(after));
  const borrowed = others
    .filter((other) => other.extension === after.extension)
    .flatMap((other) =>
      topLevelNames(other)
        .filter((name) => used.has(name) && !known.has(name) && !own.has(name))
        .filter(
          (name) =>
            !new RegExp(`(import\\b.*|\\.|(const|let) )\\b${name}\\b|\\b${name} =`).test(now),
        )
        .flatMap((name) => importOf(name, other, after)),
    );
  return [...modules.map((name) => `import ${name}`), ...borrowed].reduce(withImport, after);
}

function qualifies(name: string, code: string): boolean {
  return new RegExp(`(?<![\\w.])${name}\\.\\w`).test(code);
}

function topLevelNames({ lines }: TextFile): string[] {
  const functions = findDefinitions(lines).filter(({ owner }) => owner === '');
  return [...functions, ...findDeclarations(lines)]
    .map(({ name }) => name)
    .filter((name) => /^\w+$/.test(name));
}

function importOf(name: string, from: TextFile, into: TextFile): string[] {
  const module = from.path.replace(/\.\w+$/, '');
  if (into.extension === 'py')
    return [`from ${module.replace(/^src\//, '').replaceAll('/', '.')} import ${name}`];
  if (
    !into.isScript ||
    !new RegExp(`^export (?!default)[\\w ]* ${name}\\b`, 'm').test(from.content ?? '')
  )
    return [];
  const link = posix.relative(posix.dirname(into.path), module).replace(/^(?!\.\.\/)/, './');
  const omitsExtensions = /from ['"]\.[./]*[\w/-]+['"]/.test(into.content ?? '');
  return [`import { ${name} } from '${link}${omitsExtensions ? '' : '.js'}';`];
}

/** Before the first import, or else below the comment or docstring that opens the file. */
function withImport(file: TextFile, line: string): TextFile {
  const first = file.lines.findIndex((each) =>
    /^(import |from (?!__future__)\S+ import )/.test(each),
  );
  if (first >= 0) return file.with({ start: first, end: first }, [line]);
  const opening =
    /^(?:#.*\n|['"]use \w+['"];?\n)*(?:"""[^]*?"""\n)?(?:\n*from __future__.*\n)?\n*/.exec(
      file.lines.join('\n'),
    );
  const start = (opening?.[0] ?? '').split('\n').length - 1;
  return file.with({ start, end: start }, [line, '', ...(file.extension === 'py' ? [''] : [])]);
}

function withGoImport(file: TextFile, path: string): TextFile {
  const { lines } = file;
  if (lines.some((line) => new RegExp(`^(import |\\s+)"${path}"`).test(line))) return file;
  const block = lines.indexOf('import (');
  const line = `\t"${path}"`;
  if (block >= 0) {
    const start = lines.findIndex(
      (each, at) => at > block && (!each.startsWith('\t') || each > line),
    );
    return file.with({ start, end: start }, [line]);
  }
  const single = lines.findIndex((each) => each.startsWith('import "'));
  if (single >= 0) {
    const both = [line, `\t${lines[single]?.slice('import '.length) ?? ''}`].sort();
    return file.with({ start: single, end: single + 1 }, ['import (', ...both, ')']);
  }
  const start = lines.findIndex((each) => each.startsWith('package ')) + 1;
  return file.with({ start, end: start }, ['', `import "${path}"`]);
}

/** Go refuses an import that nothing uses. */
function withoutGoImports(file: TextFile, isDropped: (name: string) => boolean): TextFile {
  const end = file.lines.findIndex((line) => /^(func|type|var|const)\b/.test(line));
  if (end < 0) return file;
  const kept = file.lines.slice(0, end).filter((line) => {
    const name = /^(?:import |\t)"(?:[^"]*\/)?(\w+)"$/.exec(line)?.[1];
    return name === undefined || !isDropped(name);
  });
  if (kept.length === end) return file;
  const tidy = kept
    .join('\n')
    .replace(/\nimport \(\n\)/, '')
    .replace(/\n\n+$/, '\n');
  return file.with({ start: 0, end }, tidy.split('\n'));
}
