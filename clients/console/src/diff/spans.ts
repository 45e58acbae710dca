import { diffWordsWithSpace } from 'diff';
import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import type { Block, Line } from './diff-rows.js';
import type { Span } from './highlighter.js';

const lowlight = createLowlight(common);
const coloured = new WeakMap<Line, Span[]>();

/** Some grammars take time by the square of a text's length. */
const LONGEST_COLOURED = 30_000;
const MOST_EDITS = 12;

/** A line's syntax, with the words that changed marked. Its block is worked out when first seen. */
export function spansOf(line: Line): Span[] {
  if (!coloured.has(line)) colour(line.block);
  return coloured.get(line) ?? [];
}

function colour({ path, lines }: Block): void {
  const language = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  for (const otherSide of ['+', '-']) {
    const side = lines.filter(({ sign }) => sign !== otherSide);
    const spans = syntaxOf(side.map(({ text }) => text).join('\n'), language);
    side.forEach((line, index) => coloured.set(line, spans[index] ?? []));
  }
  // As many lines added as were just removed are most likely the same lines, edited.
  for (const { 1: removed = '', 2: added = '', index } of signsOf(lines).matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++)
      markEdits(lines[at] as Line, lines[at + removed.length] as Line);
  }
}

function signsOf(lines: readonly Line[]): string {
  return lines.map(({ sign }) => sign).join('');
}

/** The spans of each line of the code. */
function syntaxOf(code: string, language: string): Span[][] {
  const nodes: RootContent[] =
    code.length <= LONGEST_COLOURED && lowlight.registered(language)
      ? lowlight.highlight(language, code).children
      : [{ type: 'text', value: code }];
  const lines: Span[][] = [[]];
  const walk = (node: RootContent, className: string): void => {
    if (node.type === 'element')
      for (const child of node.children)
        walk(child, node.properties.className?.toString().replaceAll(',', ' ') ?? '');
    if (node.type !== 'text') return;
    node.value.split('\n').forEach((text, index) => {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, className });
    });
  };
  for (const node of nodes) walk(node, '');
  return lines;
}

function markEdits(before: Line, after: Line): void {
  const parts = diffWordsWithSpace(before.text, after.text, { maxEditLength: MOST_EDITS });
  if (!parts) return;
  for (const line of [before, after]) {
    const own = parts.filter((part) => (line === before ? !part.added : !part.removed));
    const rest = [...(coloured.get(line) ?? [])];
    const spans = own.flatMap(({ value, added, removed }) =>
      take(rest, value.length).map((span) =>
        added || removed ? { ...span, className: `${span.className} edited` } : span,
      ),
    );
    coloured.set(line, [...spans, ...rest]);
  }
}

/** Removes so many characters from the front of the spans, and gives them. */
function take(spans: Span[], length: number): Span[] {
  const first = length > 0 && spans.shift();
  if (!first) return [];
  if (first.text.length <= length) return [first, ...take(spans, length - first.text.length)];
  spans.unshift({ ...first, text: first.text.slice(length) });
  return [{ ...first, text: first.text.slice(0, length) }];
}
