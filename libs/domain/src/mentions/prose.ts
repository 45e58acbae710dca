// Stands in for what was cut, so that the words on its two sides never join into a name.
const GAP = '\n';

/** A Markdown text without its fenced blocks, code spans and links. */
export function proseOf(markdown: string): string {
  return withoutFences(markdown)
    .split(/\n[ \t]*\n/)
    .map(withoutCodeSpans)
    .join(GAP)
    .replace(/:\/\/\S+/g, GAP);
}

function withoutFences(markdown: string): string {
  let open = '';
  const lines = markdown.split(/\r\n?|\n/).map((line) => {
    const [start = '', fence = ''] = /^[\s>]*(?:[-*+] |\d+\. )?(`{3,}|~{3,})/.exec(line) ?? [];
    const rest = line.slice(start.length);
    if (open) {
      if (fence.startsWith(open) && rest.trim() === '') open = '';
      return '';
    }
    if (fence.startsWith('~') || !rest.includes('`')) open = fence;
    return open ? '' : line;
  });
  return lines.join('\n');
}

/** A run of backticks opens a span only if a run of the same length follows. */
function withoutCodeSpans(paragraph: string): string {
  const runs = [...paragraph.matchAll(/`+/g)];
  const lastOf = new Map(runs.map((run) => [run[0], run.index]));
  let prose = '';
  let from = 0;
  let open = '';
  for (const { 0: run, index } of runs) {
    if (run === open) {
      open = '';
      from = index + run.length;
    } else if (!open && lastOf.get(run) !== index) {
      open = run;
      prose += paragraph.slice(from, index) + GAP;
    }
  }
  return prose + paragraph.slice(from);
}
