import stringWidth from 'fast-string-width';
import { oneLine } from './plain-text.js';
import { bold, dim } from './style.js';

/** A part of the output. An empty or absent one is left out. */
export type Part = string | false | undefined;

export function words(...parts: Part[]): string {
  return parts.filter(Boolean).join(' ');
}

export function facts(...parts: Part[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function lines(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n');
}

/** A list of any length goes in as one argument: spread out, a long one would overflow the stack. */
export function paragraphs(...parts: (Part | Part[])[]): string {
  return parts.flat().filter(Boolean).join('\n\n');
}

export function indent(text: string, margin = '  '): string {
  return text.trimEnd().replace(/^(?=.)/gm, margin);
}

export function section(title: string, body: Part): string {
  return body ? `${bold(title)}\n${indent(body)}` : '';
}

/** The start of a text, on one line. */
export function excerpt(text: string, length: number): string {
  const line = oneLine(text);
  return line.length > length ? `${line.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…` : line;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Aligned columns, one line a row. */
export function columns(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/[\t\n]+/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, stringWidth(cell))));
  }
  const padded = (cell: string, at: number): string =>
    cell + ' '.repeat((widths[at] ?? 0) - stringWidth(cell));
  return cells.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}

/** Columns under headings. A column with nothing in it is left out. */
export function table(headings: string[], rows: string[][]): string {
  const used = headings.map((_, at) => rows.some((row) => row[at]));
  const head = headings.map((heading) => dim(heading.toUpperCase()));
  return columns([head, ...rows].map((row) => row.filter((_, at) => used[at])));
}

/** Labelled values, without those that are empty. */
export function fields(values: Record<string, Part>): string {
  return columns(
    Object.entries(values).flatMap(([key, value]) => (value ? [[dim(key), value]] : [])),
  );
}
