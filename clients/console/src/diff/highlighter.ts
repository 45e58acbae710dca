import { useQuery } from '@tanstack/react-query';
import { keyOf } from '../api/calls.js';
import type { Line } from './diff-rows.js';

/** A stretch of a line with one look. */
export interface Span {
  text: string;
  className: string;
}

export type Highlight = (line: Line) => Span[];

const PLAIN: Highlight = ({ text }) => [{ text, className: '' }];

/** The grammars are large, so a diff is plain until they have loaded. */
export function useHighlighter(): Highlight {
  const { data } = useQuery({
    queryKey: keyOf('fixed', 'highlighter', {}),
    queryFn: async () => ({ spansOf: (await import('./spans.js')).spansOf }),
    gcTime: Infinity,
  });
  return data?.spansOf ?? PLAIN;
}
