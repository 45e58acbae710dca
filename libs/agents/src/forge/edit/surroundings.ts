import { findDeclarations, findDefinitions } from './definitions.js';
import type { Region } from './regions.js';
import { dedent, type Span, type TextFile } from './text-file.js';
import { identifiersIn, looksLikeCode } from './words.js';

const MAX_LINES = 14;
const MAX_PARTS = 3;

/** Other code that a rewrite depends on, most telling first: what the task names, then types and fields. */
export function surroundings(
  file: TextFile,
  region: Region,
  task: string,
  others: TextFile[],
): string[] {
  const shown = region.kind === 'new function' ? region.example : region;
  const named = identifiersIn(task);
  const isNamed = ({ name }: { name: string }): boolean =>
    named.has(name) &&
    (looksLikeCode(name) ||
      /^[A-Z]/.test(name) ||
      new RegExp(`\\b(us(e|ing)|call(ing)?|with) (the )?\`?${name}\\b`).test(task));
  const mentioned = [file, ...others.filter(({ path }) => path !== file.path)].flatMap((each) =>
    [...findDefinitions(each.lines), ...findDeclarations(each.lines)]
      .filter((span) => isNamed(span) && !(each === file && overlaps(span, shown)))
      .map((span) => excerpt(each, span)),
  );

  const definitions = findDefinitions(file.lines);
  const own = definitions.find((each) => overlaps(each, shown));
  const signature = identifiersIn(`${own?.owner ?? ''} ${file.lines[own?.head ?? -1] ?? ''}`);
  const types = findDeclarations(file.lines).filter(
    ({ name, isType }) => isType && signature.has(name),
  );
  const constructors = definitions.filter(
    ({ name, owner }) => owner === own?.owner && /^(constructor|__init__)$/.test(name),
  );
  const implied = [...types, ...constructors]
    .filter((span) => !overlaps(span, shown))
    .map((span) => excerpt(file, span));
  return [...new Set([...mentioned, ...implied])]
    .filter((text) => text.includes('\n') || text.includes('='))
    .slice(0, MAX_PARTS);
}

function overlaps(one: Span, other: Span): boolean {
  return one.start < other.end && other.start < one.end;
}

function excerpt(file: TextFile, { start, end }: Span): string {
  return dedent(file.lines.slice(start, Math.min(end, start + MAX_LINES)))
    .join('\n')
    .trimEnd();
}
