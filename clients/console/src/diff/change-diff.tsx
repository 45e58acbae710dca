import './diff.css';
import type { Change } from '@cadre/contracts';
import { FileDiff } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import { useBlob } from '../api/calls.js';
import { DownloadButton } from '../ui/download.js';
import { numberText } from '../ui/format.js';
import { Loaded, Notice } from '../ui/notice.js';
import { type ListHandle, VirtualList } from '../ui/virtual-list.js';
import { DiffRow } from './diff-row.js';
import { type Row, rowsOf } from './diff-rows.js';
import { useHighlighter } from './highlighter.js';
import { isTooLongToShow, MOST_SHOWN_LINES } from './line-counts.js';

const A_SCREENFUL = 50;

export function ChangeDiff({ change, name }: { change: Change; name: string }): ReactNode {
  const isTooLong = isTooLongToShow(change);
  const text = useBlob(isTooLong ? '' : change.diffBlob);
  const save = (
    <DownloadButton hash={change.diffBlob} file={`${name}.diff`} label="Save the diff" />
  );
  if (isTooLong)
    return (
      <Notice tone="amber" icon={FileDiff} action={save}>
        It changes more than {numberText(MOST_SHOWN_LINES)} lines. Save the diff to read it.
      </Notice>
    );
  return <Loaded query={text}>{(diff) => <Diff text={diff} save={save} />}</Loaded>;
}

function Diff({ text, save }: { text: string; save: ReactNode }): ReactNode {
  const all = useMemo(() => rowsOf(text), [text]);
  const [folded, setFolded] = useState<ReadonlySet<number>>(new Set());
  const rows = useMemo(
    () => all.filter((row) => row.kind === 'file' || !folded.has(row.file)),
    [all, folded],
  );
  const files = useMemo(
    () =>
      all.flatMap((row) =>
        row.kind === 'file' ? (
          <option key={row.file} value={row.file}>
            {row.path}
          </option>
        ) : (
          []
        ),
      ),
    [all],
  );
  const list = useRef<ListHandle>(null);
  const highlight = useHighlighter();
  const fold = (file: number): void => {
    const next = new Set(folded);
    if (!next.delete(file)) next.add(file);
    setFolded(next);
  };

  const goTo = (file: number): void =>
    list.current?.show(
      rows.findIndex((row) => row.file === file),
      'start',
    );
  const tools = (top: Row | undefined): ReactNode => (
    <div className="row diff-tools">
      <select
        className="input mono"
        aria-label="File"
        value={top?.file}
        onChange={({ target }) => goTo(Number(target.value))}
      >
        {files}
      </select>
      {save}
    </div>
  );

  return (
    <div className="diff">
      <VirtualList
        ref={list}
        items={rows}
        rowHeight={20}
        heading={all.length > A_SCREENFUL ? tools : undefined}
      >
        {(row, index) => (
          <div className="diff-row" data-last={(rows[index + 1]?.kind ?? 'file') === 'file'}>
            <DiffRow
              row={row}
              highlight={highlight}
              isFolded={folded.has(row.file)}
              onFold={fold}
            />
          </div>
        )}
      </VirtualList>
    </div>
  );
}
