import { BlobStore, Bus, enforceFsync, ensureLogStream } from '@cadre/bus';
import { EventLog, KeyValueSnapshots, openStore } from '@cadre/event-log';
import type { Settings } from './settings.js';

/** One process's way to everything that Cadre keeps. */
export interface Storage extends AsyncDisposable {
  readonly bus: Bus;
  readonly log: EventLog;
  readonly blobs: BlobStore;
  /** False while the relay from EventStoreDB fails. */
  readonly isReady: () => boolean;
}

/** Connects under a service's name, and refuses a bus that could lose commits. */
export async function openStorage(
  name: string,
  settings: Settings,
  onRelayError: (error: unknown) => void = () => undefined,
): Promise<Storage> {
  const { natsUrl: url, natsToken: token, natsMonitorUrl, replicas } = settings;
  const bus = await Bus.connect({ url, token, name, replicas });
  try {
    if (natsMonitorUrl) await enforceFsync(natsMonitorUrl);
    await ensureLogStream(bus);
    const snapshots = await KeyValueSnapshots.open(bus);
    const blobs = await BlobStore.open(bus);
    const { store, isReady, close } = await openStore(bus, settings.eventStoreUrl, onRelayError);
    const log = new EventLog({ store, snapshots, service: name, now: Date.now });
    const dispose = (): Promise<void> => {
      close();
      return bus.close();
    };
    return { bus, log, blobs, isReady, [Symbol.asyncDispose]: dispose };
  } catch (error) {
    await bus.close();
    throw error;
  }
}
