import { Refusal } from '@cadre/domain';
import type { KV, StreamConfig } from 'nats';
import type { Bus } from './bus.js';
import { jetStreamCode } from './nats-errors.js';

/** Everything that Cadre keeps in JetStream. A bucket is a stream too. */
const STREAMS = [
  'CADRE_LOG',
  'CADRE_FORGE',
  'KV_cadre-parked',
  'KV_cadre-presence',
  'KV_cadre-snapshots',
  'OBJ_cadre-blobs',
];
const STREAM_NOT_FOUND = 10059;

/** It looks first, because on a cluster only `cadre migrate` may create a stream. */
export async function ensureStream(
  bus: Bus,
  config: Partial<StreamConfig> & { name: string },
): Promise<StreamConfig> {
  const found = await findStream(bus, config.name);
  return found ?? (await bus.manager.streams.add({ ...config, num_replicas: bus.replicas })).config;
}

/** The commits that a service has set aside, as `SERVICE.POSITION`. */
export function openParked(bus: Bus): Promise<KV> {
  return bus.jetStream.views.kv('cadre-parked', { replicas: bus.replicas });
}

export function requireStreams(bus: Bus): Promise<StreamConfig[]> {
  return Promise.all(
    STREAMS.map(async (name) => {
      const config = await findStream(bus, name);
      if (config) return config;
      throw new Refusal('unavailable', `the stream ${name} is missing: run \`cadre migrate\``);
    }),
  );
}

/** It never takes a copy away, so a forgotten variable cannot cost a cluster its redundancy. */
export async function replicateStreams(bus: Bus): Promise<void> {
  for (const { name, num_replicas: copies } of await requireStreams(bus)) {
    if (copies < bus.replicas)
      await bus.manager.streams.update(name, { num_replicas: bus.replicas });
  }
}

async function findStream(bus: Bus, name: string): Promise<StreamConfig | undefined> {
  try {
    return (await bus.manager.streams.info(name)).config;
  } catch (error) {
    if (jetStreamCode(error) === STREAM_NOT_FOUND) return undefined;
    throw error;
  }
}
