import { type LogEntry, LogService } from '@cadre/contracts';
import { keepPreviousData } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import { useCall } from '../api/calls.js';

const REACH = 200;

export interface Timeline {
  /** A stretch of the log around the chosen position, oldest first. */
  entries: readonly LogEntry[];
  first: number;
  last: number;
  /** Whether the stretch is the whole log. */
  isWhole: boolean;
}

interface Answer {
  data: Timeline | undefined;
  error: Error | null;
  refetch: () => unknown;
}

/** The commits of a workspace or an issue near a position, or the newest ones with none. */
export function useTimeline(id: string, at: number | undefined): Answer {
  // The stretch moves only when the position nears its edge, so that stepping keeps the list still.
  const [anchor, setAnchor] = useState(at);
  const page = { id, pageSize: REACH };
  const kept = { placeholderData: keepPreviousData };
  const earlier = useCall(
    LogService.method.listEvents,
    anchor === undefined ? page : { ...page, from: { case: 'before', value: BigInt(anchor + 1) } },
    kept,
  );
  const later = useCall(
    LogService.method.listEvents,
    { ...page, from: { case: 'after', value: BigInt(anchor ?? 0) } },
    { ...kept, enabled: anchor !== undefined },
  );

  const rest =
    anchor === undefined || later.isPlaceholderData || earlier.isPlaceholderData
      ? undefined
      : later.data;
  const data = useMemo(() => {
    if (!earlier.data) return undefined;
    const entries = [...earlier.data.entries, ...(rest?.entries ?? [])];
    const [first, last] = [Number(earlier.data.firstPosition), Number(earlier.data.lastPosition)];
    const isWhole = positionOf(entries[0]) <= first && positionOf(entries.at(-1)) >= last;
    return { entries, first, last, isWhole };
  }, [earlier.data, rest]);

  const isSettled = !earlier.isPlaceholderData && (anchor === undefined || rest !== undefined);
  if (at !== anchor && (at === undefined || (data && isSettled && isNearEdge(data, at))))
    setAnchor(at);
  return { data, error: earlier.error, refetch: earlier.refetch };
}

export function positionOf(entry: LogEntry | undefined): number {
  return Number(entry?.position ?? 0);
}

function isNearEdge({ entries, first, last }: Timeline, at: number): boolean {
  const index = entries.findLastIndex((entry) => positionOf(entry) <= at);
  return (
    (index < 5 && positionOf(entries[0]) > first) ||
    (index >= entries.length - 5 && positionOf(entries.at(-1)) < last)
  );
}
