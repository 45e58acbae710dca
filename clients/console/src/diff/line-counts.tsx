import type { Change } from '@cadre/contracts';
import type { ReactNode } from 'react';
import { numberText } from '../ui/format.js';

type Files = readonly { added: number; removed: number }[];

/** Past this, a browser would need more memory than anybody has patience. */
export const MOST_SHOWN_LINES = 200_000;

export function isTooLongToShow({ files }: Change): boolean {
  return sum(files, 'added') + sum(files, 'removed') > MOST_SHOWN_LINES;
}

export function LineCounts({ files }: { files: Files }): ReactNode {
  if (files.length === 0) return null;
  return (
    <span className="row tight small line-counts">
      <span className="toned" data-tone="green">
        +{numberText(sum(files, 'added'))}
      </span>
      <span className="toned" data-tone="red">
        −{numberText(sum(files, 'removed'))}
      </span>
    </span>
  );
}

function sum(files: Files, kind: 'added' | 'removed'): number {
  return files.reduce((total, file) => total + file[kind], 0);
}
