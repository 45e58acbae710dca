import { ChevronDown, ChevronRight } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { Badge } from '../ui/badge.js';
import { revealed } from '../ui/revealed.js';
import type { Line, Row } from './diff-rows.js';
import type { Highlight } from './highlighter.js';
import { LineCounts } from './line-counts.js';

interface Props {
  row: Row;
  highlight: Highlight;
  isFolded: boolean;
  onFold: (file: number) => void;
}

export function DiffRow({ row, highlight, isFolded, onFold }: Props): ReactNode {
  switch (row.kind) {
    case 'file':
      return (
        <button
          className="diff-file row"
          aria-expanded={!isFolded}
          onClick={() => onFold(row.file)}
        >
          {isFolded ? <ChevronRight className="muted" /> : <ChevronDown className="muted" />}
          <span className="row wrap grow">
            <code className="strong">{revealed(row.path)}</code>
            {row.notes.map((note) => (
              <Badge key={note}>{revealed(note)}</Badge>
            ))}
          </span>
          <LineCounts files={[row]} />
        </button>
      );
    case 'note':
      return <p className="diff-note small muted">{row.text}</p>;
    case 'line':
      return <DiffLine line={row} highlight={highlight} />;
  }
}

const DiffLine = memo(function DiffLine(props: { line: Line; highlight: Highlight }): ReactNode {
  const { sign, before, after } = props.line;
  return (
    <div className="diff-line mono" data-sign={sign}>
      <span className="diff-number wide-only">{before}</span>
      <span className="diff-number">{after}</span>
      <span className="diff-sign">{sign}</span>
      <span className="diff-code">
        {props.highlight(props.line).map(({ text, className }, index) => (
          <span key={index} className={className || undefined}>
            {revealed(text)}
          </span>
        ))}
      </span>
    </div>
  );
});
