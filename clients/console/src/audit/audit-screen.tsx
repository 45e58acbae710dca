import './audit.css';
import type { LogEntry } from '@cadre/contracts';
import { ChevronLeft, ChevronRight, X } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import { Link } from 'wouter';
import { useParameter } from '../ui/address.js';
import { Button } from '../ui/button.js';
import { facts, numberText } from '../ui/format.js';
import { Loaded } from '../ui/notice.js';
import { exactTime } from '../ui/time.js';
import { type ListHandle, Scroller, VirtualList } from '../ui/virtual-list.js';
import { CommitEntry } from './commit-entry.js';
import { PastBoard, PastIssue } from './past.js';
import { positionOf, type Timeline, useTimeline } from './timeline.js';
import { useVerification } from './verification.js';

const REST_MS = 80;

export default function AuditScreen(): ReactNode {
  const [id] = useParameter('issue');
  const [linked] = useParameter('at');
  const { button, result } = useVerification();
  return (
    <>
      <div className="bar">
        <title>Audit · Cadre</title>
        <h1>Audit</h1>
        {id && (
          <Link className="button" href={linked ? `/audit?at=${linked}` : '/audit'}>
            <X /> Only {id}
          </Link>
        )}
        {button}
      </div>
      {result}
      <TimeTravel key={id} id={id} />
    </>
  );
}

function TimeTravel({ id }: { id: string }): ReactNode {
  const [linked, link] = useParameter('at');
  // While the slider moves, only its label does. The address and the past follow once it rests.
  const [dragged, setDragged] = useState<{ to: number | undefined }>();
  const chosen = /^\d{1,15}$/.test(linked) ? Number(linked) : undefined;

  const settle = useEffectEvent((to: number | undefined) => {
    link(to?.toString() ?? '');
    setDragged(undefined);
  });
  useEffect(() => {
    if (!dragged) return undefined;
    const timer = setTimeout(() => settle(dragged.to), REST_MS);
    return () => clearTimeout(timer);
  }, [dragged]);

  return (
    <Loaded query={useTimeline(id, chosen)}>
      {(timeline) => {
        const shown = Math.min(chosen ?? Infinity, timeline.last);
        const at = dragged ? (dragged.to ?? timeline.last) : shown;
        const go = (position: number): void =>
          setDragged({ to: position >= timeline.last ? undefined : position });
        return (
          <>
            <Slider timeline={timeline} at={at} go={go} />
            <div className="audit">
              <Commits entries={timeline.entries} at={at} go={go} />
              <div className="pane">
                {id ? <PastIssue id={id} position={shown} /> : <PastBoard position={shown} />}
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

interface Travel {
  at: number;
  go: (position: number) => void;
}

function Slider({ timeline, at, go }: Travel & { timeline: Timeline }): ReactNode {
  const { entries, first, last, isWhole } = timeline;
  const index = entries.findLastIndex((entry) => positionOf(entry) <= at);
  const isInReach = at <= positionOf(entries.at(-1));
  const label = facts(
    isInReach && exactTime(entries[index]?.commit?.time),
    `position ${numberText(at)}`,
  );
  const step = (by: number): void => {
    const next = entries[index + by];
    if (next) go(positionOf(next));
  };
  // Positions have gaps, so a log that is all here is stepped through by its entries.
  const scale = isWhole
    ? { min: 0, max: entries.length - 1, value: index }
    : { min: first, max: last, value: at };

  return (
    <div className="bar slider">
      <Button
        icon={ChevronLeft}
        aria-label="Previous event"
        disabled={at <= first}
        onClick={() => step(-1)}
      />
      <Button
        icon={ChevronRight}
        aria-label="Next event"
        disabled={at >= last}
        onClick={() => step(1)}
      />
      <input
        type="range"
        aria-label="Point in time"
        aria-valuetext={label}
        {...scale}
        onChange={({ target: { valueAsNumber: value } }) =>
          go(isWhole ? positionOf(entries[value]) : value)
        }
        onKeyDown={(event) => {
          if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return;
          event.preventDefault();
          step(event.key === 'ArrowLeft' ? -1 : 1);
        }}
      />
      <span className="muted moment">{label}</span>
      <Button disabled={at >= last} onClick={() => go(last)}>
        Now
      </Button>
    </div>
  );
}

function Commits({ entries, at, go }: Travel & { entries: readonly LogEntry[] }): ReactNode {
  const list = useRef<ListHandle>(null);
  const newestFirst = useMemo(() => entries.toReversed(), [entries]);
  const index = newestFirst.findIndex((entry) => positionOf(entry) <= at);
  useEffect(() => {
    if (index >= 0) list.current?.show(index);
  }, [index]);
  return (
    <div className="pane">
      <Scroller label="Timeline" className="commits">
        <VirtualList
          ref={list}
          items={newestFirst}
          rowHeight={58}
          keyOf={({ position }) => String(position)}
        >
          {(entry, row) => (
            <CommitEntry
              entry={entry}
              isCurrent={row === index}
              isAhead={row < index}
              onPick={() => go(positionOf(entry))}
            />
          )}
        </VirtualList>
      </Scroller>
    </div>
  );
}
