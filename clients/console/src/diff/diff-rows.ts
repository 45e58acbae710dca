import { parsePatch, type StructuredPatch } from 'diff';

/** Lines that are coloured together, since a string or a comment may span several. */
export interface Block {
  readonly path: string;
  readonly lines: Line[];
}

export interface Line {
  readonly kind: 'line';
  readonly file: number;
  readonly sign: ' ' | '+' | '-';
  readonly text: string;
  /** Its numbers before and after. The rest of a very long line has neither. */
  readonly before: number | undefined;
  readonly after: number | undefined;
  readonly block: Block;
}

interface FileHead {
  readonly kind: 'file';
  readonly file: number;
  readonly path: string;
  readonly notes: string[];
  readonly added: number;
  readonly removed: number;
}

export type Row =
  FileHead | Line | { readonly kind: 'note'; readonly file: number; readonly text: string };

const BLOCK_LINES = 200;
/** A minified file's one line becomes many rows, so that only those in view are drawn. */
const PIECES = /[^]{1,2000}/gu;
const MODES: Record<string, string> = {
  '100755': 'executable',
  '120000': 'symbolic link',
  '160000': 'submodule',
};

/** A git diff as one flat list, which is what can be drawn a screenful at a time. */
export function rowsOf(diff: string): Row[] {
  return parsePatch(diff).flatMap((patch, file): Row[] => {
    const head = headOf(patch, file);
    const rows: Row[] = [head];
    for (const { oldStart, newStart, lines } of patch.hunks) {
      if (newStart > 1) rows.push({ kind: 'note', file, text: `Line ${newStart}` });
      let block: Block = { path: head.path, lines: [] };
      const next = { before: oldStart, after: newStart };
      for (const raw of lines) {
        if (raw.startsWith('\\')) {
          rows.push({ kind: 'note', file, text: 'No newline at the end of the file' });
          continue;
        }
        const sign = (raw[0] ?? ' ') as Line['sign'];
        let before = sign === '+' ? undefined : next.before++;
        let after = sign === '-' ? undefined : next.after++;
        for (const text of raw.slice(1).match(PIECES) ?? ['']) {
          if (block.lines.length === BLOCK_LINES) block = { path: head.path, lines: [] };
          const line: Line = { kind: 'line', file, sign, text, before, after, block };
          block.lines.push(line);
          rows.push(line);
          before = after = undefined;
        }
      }
    }
    return rows;
  });
}

function headOf(patch: StructuredPatch, file: number): FileHead {
  const { isCreate, isDelete, isRename, isBinary, oldMode, newMode = '', hunks } = patch;
  const [from, to] = [patch.oldFileName, patch.newFileName].map((name) => name?.slice('a/'.length));
  const signed = (sign: string): number =>
    hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(sign)).length, 0);
  const notes = [
    isCreate && 'new',
    isDelete && 'deleted',
    isRename && `was ${from ?? ''}`,
    isBinary && 'binary',
    MODES[newMode] ?? (oldMode && newMode && `mode ${oldMode} → ${newMode}`),
  ];
  return {
    kind: 'file',
    file,
    path: (isDelete ? from : to) ?? '',
    notes: notes.filter((note): note is string => Boolean(note)),
    added: signed('+'),
    removed: signed('-'),
  };
}
