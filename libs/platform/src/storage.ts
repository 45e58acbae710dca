import { BlobStore, Bus, enforceFsync, ensureLogStream } from '@cadre/bus';
import { EventLog, KeyValueSnapshots, openStore } from '@cadre/event-log';
import { z } from 'zod';
import { readVariables, type Settings } from './settings.js';

const login = z
  .object({
    CADRE_NATS_USER: z
      .string()
      .regex(/^[\w-]+$/, 'may have only letters, digits, - and _')
      .optional(),
    CADRE_NATS_PASSWORD: z.string().optional(),
  })
  .refine(({ CADRE_NATS_USER: user, CADRE_NATS_PASSWORD: password }) => !user === !password, {
    path: ['CADRE_NATS_USER'],
    error: 'set it together with CADRE_NATS_PASSWORD',
  });

/** One process's way to everything that Cadre keeps. */
export interface Storage extends AsyncDisposable {
  readonly bus: Bus;
  readonly log: EventLog;
  readonly blobs: BlobStore;
  /** False while the relay from EventStoreDB fails. */
  readonly isReady: () => boolean;
}

/** A token is used in place of a user, so that a private server ignores what the shell has set. */
export function connectBus(name: string, settings: Settings): Promise<Bus> {
  const { natsUrl: url, natsToken: token, replicas, variables } = settings;
  if (token) return Bus.connect({ url, token, name, replicas });
  const { CADRE_NATS_USER: user, CADRE_NATS_PASSWORD: password } = readVariables(login, variables);
  return Bus.connect({ url, user, password, name, replicas });
}

/** Connects under a service's name, and refuses a bus that could lose commits. */
export async function openStorage(
  name: string,
  settings: Settings,
  onRelayError: (error: unknown) => void = () => undefined,
): Promise<Storage> {
  const bus = await connectBus(name, settings);
  try {
    if (settings.natsMonitorUrl) await enforceFsync(settings.natsMonitorUrl);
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
