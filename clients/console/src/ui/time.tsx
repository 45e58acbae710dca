import { type Timestamp, timestampDate } from '@bufbuild/protobuf/wkt';
import { type ReactNode, useSyncExternalStore } from 'react';

const MINUTE = 60_000;
const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export function exactTime(time: Timestamp | undefined): string {
  return time ? EXACT.format(timestampDate(time)) : '';
}

export function clockTime(time: Timestamp | undefined): string {
  return time ? timestampDate(time).toLocaleTimeString() : '';
}

/** How long ago, with the exact time on hover. */
export function Time({ at }: { at: Timestamp | undefined }): ReactNode {
  const now = useSyncExternalStore(everyMinute, () => Math.floor(Date.now() / MINUTE));
  if (!at) return null;
  const date = timestampDate(at);
  return (
    <time className="muted small" dateTime={date.toISOString()} title={exactTime(at)}>
      {ago(now - Math.floor(date.getTime() / MINUTE)) ?? DAY.format(date)}
    </time>
  );
}

function ago(minutes: number): string | undefined {
  if (minutes < 2) return 'just now';
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : undefined;
}

function everyMinute(changed: () => void): () => void {
  const timer = setInterval(changed, MINUTE);
  return () => clearInterval(timer);
}
