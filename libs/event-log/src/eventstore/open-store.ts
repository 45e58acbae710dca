import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@cadre/bus';
import type { CommitStore } from '../commit-store.js';
import { JetStreamStore } from '../jetstream-store.js';
import { refuseCopy } from './copy.js';

/** A commit whose writer died before it had copied it waits at most this long. */
const RELAY_MS = 2_000;

export interface OpenStore {
  readonly store: CommitStore;
  /** False while the relay fails. */
  readonly isReady: () => boolean;
  readonly close: () => void;
}

/** Opens the log: in EventStoreDB where a URL is given, and only then is its client loaded. */
export async function openStore(
  bus: Bus,
  eventStoreUrl: string | undefined,
  complain: (error: unknown) => void,
): Promise<OpenStore> {
  if (!eventStoreUrl) {
    await refuseCopy(bus);
    return { store: new JetStreamStore(bus), isReady: () => true, close: () => undefined };
  }
  const { RelayedStore } = await import('./relayed-store.js');
  const store = await RelayedStore.open(bus, eventStoreUrl);
  const closing = new AbortController();
  const { signal } = closing;
  let isReady = true;
  const keepRelaying = async (): Promise<void> => {
    while (await sleep(RELAY_MS, true, { signal }).catch(() => false)) {
      try {
        await store.catchUp();
        isReady = true;
      } catch (error) {
        isReady = false;
        if (!signal.aborted) complain(error);
      }
    }
  };
  void keepRelaying();
  return { store, isReady: () => isReady, close: () => closing.abort() };
}
