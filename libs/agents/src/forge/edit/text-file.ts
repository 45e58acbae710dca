import { posix } from 'node:path';
import { diffArrays } from 'diff';

const BOM = '\uFEFF';

/** Lines `start` up to, not including, `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A file as plain lines, which remembers how each was saved. */
export class TextFile {
  readonly lines: string[];
  private readonly saved: string[];

  constructor(
    readonly path: string,
    /** Undefined for a file that does not exist yet. */
    readonly content: string | undefined,
  ) {
    this.saved = (content ?? '').replace(/^\uFEFF/, '').match(/[^\n]*\n|[^\n]+/g) ?? [];
    this.lines = this.saved.map((line) => line.replace(/\r?\n$/, ''));
  }

  get extension(): string {
    return posix.extname(this.path).slice(1);
  }

  get isProse(): boolean {
    return /^(md|mdx|txt|rst|adoc)$/i.test(this.extension);
  }

  get isScript(): boolean {
    return /^([cm]?[jt]sx?|vue|svelte)$/.test(this.extension);
  }

  /** The file with other lines in a span. */
  with(span: Span, lines: string[]): TextFile {
    return new TextFile(this.path, this.replace(span, lines));
  }

  text({ start, end }: Span): string {
    return this.lines.slice(start, end).join('\n');
  }

  /** The content with other lines in a span. A line that differs only at its end keeps its bytes. */
  replace({ start, end }: Span, lines: string[]): string {
    const newline = this.saved[Math.min(start, this.saved.length - 2)]?.endsWith('\r\n')
      ? '\r\n'
      : '\n';
    const trimmed = (each: string[]): string[] => each.map((line) => line.trimEnd());
    const result = this.saved.slice(0, start);
    let at = start;
    for (const { added, removed, value } of diffArrays(
      trimmed(this.lines.slice(start, end)),
      trimmed(lines),
    )) {
      if (added) result.push(...value.map((line) => line + newline));
      else if (!removed) result.push(...this.saved.slice(at, at + value.length));
      if (!added) at += value.length;
    }
    const text = [...result, ...this.saved.slice(end)]
      .map((line) => (line.endsWith('\n') ? line : line + newline))
      .join('');
    const unterminated = this.saved.at(-1)?.endsWith('\n') === false;
    return (
      (this.content?.startsWith(BOM) ? BOM : '') +
      (unterminated ? text.replace(/\r?\n$/, '') : text)
    );
  }
}

/** Text that would not survive being read and written as UTF-8 is never edited. */
export function isEditable(content: string): boolean {
  return !content.includes('\0') && !content.includes('\uFFFD');
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

/** The indentation that all the lines share. */
export function marginOf(lines: string[]): string {
  const filled = lines.filter((line) => line.trim());
  const margin = indentOf(filled[0] ?? '');
  return filled.every((line) => line.startsWith(margin)) ? margin : '';
}

export function dedent(lines: string[]): string[] {
  const { length } = marginOf(lines);
  return lines.map((line) => line.slice(length));
}
