import { useQueryClient } from '@tanstack/react-query';
import { use, useEffect, useState, useSyncExternalStore } from 'react';
import { type Freshness, refresh, WorkspaceName } from './calls.js';
import { log } from './transport.js';

export type Connection = 'connecting' | 'live' | 'lost';

const REFRESH_GAP_MS = 300;
const LONGEST_WAIT_MS = 5_000;
const KEPT_OUTPUT = 200_000;

/** Follows the workspace's log, and has every query asked again that a commit may have changed. */
export function useLiveUpdates(): Connection {
  const workspace = use(WorkspaceName);
  const queries = useQueryClient();
  const isVisible = useIsVisible();
  const [connection, setConnection] = useState<Connection>('connecting');

  useEffect(() => {
    if (!isVisible) return undefined;
    const stale = new Set<Freshness>();
    let isRefreshing = false;
    // One round at a time, and a longer rest after a slow one, so that a busy log never piles calls up.
    const catchUp = async (): Promise<void> => {
      if (isRefreshing) return;
      isRefreshing = true;
      while (stale.size > 0) {
        const kinds = [...stale];
        stale.clear();
        const began = performance.now();
        await refresh(queries, kinds);
        await sleep(Math.min(REFRESH_GAP_MS + performance.now() - began, LONGEST_WAIT_MS));
      }
      isRefreshing = false;
    };
    return follow(
      (signal) => log.watchEvents({ workspace }, { signal }),
      ({ commit }) => {
        stale.add('commits');
        // The first response has no commit, and anything may have happened before it.
        if (!commit) setConnection('live');
        if (!commit || commit.aggregateKind === 'workspace') stale.add('config');
        void catchUp();
      },
      () => setConnection('lost'),
    );
  }, [workspace, queries, isVisible]);

  return connection;
}

/** The end of what a live run has printed while this was on the screen. */
export function useLiveOutput(run: string): string {
  const workspace = use(WorkspaceName);
  const isVisible = useIsVisible();
  const [output, setOutput] = useState({ run, text: '' });

  useEffect(() => {
    if (!isVisible) return undefined;
    return follow(
      (signal) => log.watchOutput({ workspace }, { signal }),
      (piece) => {
        if (piece.run !== run) return;
        setOutput((last) => ({
          run,
          text: ((last.run === run ? last.text : '') + piece.text).slice(-KEPT_OUTPUT),
        }));
      },
    );
  }, [workspace, run, isVisible]);

  return output.run === run ? output.text : '';
}

/** Reads a stream, and opens it again whenever it ends. Returns what stops it. */
function follow<Item>(
  open: (signal: AbortSignal) => AsyncIterable<Item>,
  onItem: (item: Item) => void,
  onLost?: () => void,
): () => void {
  const stopped = new AbortController();
  const read = async (waitMs: number): Promise<void> => {
    let nextWaitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS);
    try {
      for await (const item of open(stopped.signal)) {
        nextWaitMs = REFRESH_GAP_MS;
        onItem(item);
      }
    } catch {
      // Whatever ended it, the remedy is the same.
    }
    if (stopped.signal.aborted) return;
    onLost?.();
    setTimeout(() => void read(nextWaitMs), nextWaitMs);
  };
  void read(REFRESH_GAP_MS);
  return () => stopped.abort();
}

/** A browser has six connections to a plain HTTP server for all its tabs, so hidden ones hold none. */
function useIsVisible(): boolean {
  return useSyncExternalStore(onVisibilityChange, () => !document.hidden);
}

function onVisibilityChange(changed: () => void): () => void {
  document.addEventListener('visibilitychange', changed);
  return () => document.removeEventListener('visibilitychange', changed);
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
