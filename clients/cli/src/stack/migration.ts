import { ForgeQueue } from '@cadre/agents';
import { openHeartbeats, openParked, replicateStreams } from '@cadre/bus';
import { openStorage, type Settings } from '@cadre/platform';
import { openDatabase } from '@cadre/read-model';

/** Makes what the services would make as they start, so that they need no right to. */
export async function migrateStores(settings: Settings): Promise<void> {
  await using storage = await openStorage('migrate', settings);
  const { bus } = storage;
  await openHeartbeats(bus);
  await openParked(bus);
  await new ForgeQueue(bus).prepare();
  await replicateStreams(bus);
  // A SQLite file is its projector's alone.
  if (settings.databaseUrl) await (await openDatabase(settings)).close();
}
