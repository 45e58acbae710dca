import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { create, type DescMethod } from '@bufbuild/protobuf';
import type { BlobStore, Bus } from '@cadre/bus';
import { ProjectorService, type FindDueRequest } from '@cadre/contracts';
import type { CommitStore } from '@cadre/event-log';
import type { Mirrors } from '@cadre/git';
import type { Replica } from './replica.js';
import { TIMEOUT, type World } from './world.js';

// How much more often than at a write a fault strikes.
const READ = 0.15;
const WRITE = 1;
const BEAT = 0.1;
const SOURCE = 2;

export function storeOf(world: World, replica: Replica): CommitStore {
  const { log } = world;
  return {
    append: (commit, expected) =>
      world.roundTrip(replica, WRITE, () => world.append(replica, commit, expected)),
    last: (scope) => world.roundTrip(replica, READ, () => log.stream(scope).at(-1)),
    read: (scope, after) =>
      world.roundTrip(replica, READ, () => {
        const newer = log.stream(scope).filter(({ position }) => position > after);
        const stale = world.strikes('stale read', 10);
        return stale ? newer.slice(0, world.dice.between(0, newer.length)) : newer;
      }),
    head: async () => ({ identity: 'memory', position: log.commits.length }),
    onAppend: (scope, callback) => world.deliveries.listen(replica, scope, callback),
  };
}

export function blobsOf(world: World, replica: Replica) {
  const trip = <Result>(effect: () => Result) =>
    Date.now() < world.blobsAwayUntil
      ? sleep(1_000).then(() => Promise.reject(TIMEOUT))
      : world.roundTrip(replica, READ, effect);
  const blobs: Pick<BlobStore, 'put' | 'find' | 'get' | 'text'> = {
    async put(_, content) {
      if (content.length === 0) return '';
      const name = hash('sha256', content);
      await trip(() => world.blobs.set(name, Buffer.from(content)));
      return name;
    },
    get: async (_, name) => (name ? trip(() => world.blobs.get(name)!) : Buffer.alloc(0)),
    find: (workspace, name) => blobs.get(workspace, name),
    text: async (workspace, name) => String(await blobs.get(workspace, name)),
  };
  return blobs;
}

export function mirrorsOf(world: World, replica: Replica): Pick<Mirrors, 'open'> {
  return {
    open: async ({ repo }) =>
      Object.values(world.sources)
        .find(({ identity }) => identity === repo)!
        .mirror((effect) => world.roundTrip(replica, SOURCE, effect)),
  };
}

/** Requests between services, and the bucket that holds the heartbeats. */
export function busOf(world: World, replica: Replica) {
  const { beats, scheduler } = world;
  const kv = async (_: string, { ttl }: { ttl: number }) => ({
    put: (worker: string) =>
      world.roundTrip(replica, BEAT, () => beats.set(worker, scheduler.now + ttl)),
    delete: (worker: string) => world.roundTrip(replica, BEAT, () => beats.delete(worker)),
    get: (worker: string) =>
      world.roundTrip(replica, BEAT, () =>
        (beats.get(worker) ?? 0) > scheduler.now ? { operation: 'PUT' } : null,
      ),
  });
  const call = (method: DescMethod, request: never) => {
    if (method === ProjectorService.method.findDue)
      return world.roundTrip(replica, BEAT, () => findDue(world, request));
    // No rule rests on the read model, so one that knows nothing else will do.
    if (method.parent === ProjectorService) return Promise.resolve(create(method.output));
    const service = method.parent.name.replace('Service', '').toLowerCase();
    const subject = `cadre.call.${method.parent.name}.${method.name}`;
    return world.ask(replica, service, ({ handlers }) =>
      handlers.get(subject)!(create(method.input, request)),
    );
  };
  return { connected: false, call, jetStream: { views: { kv } } } as unknown as Bus;
}

function findDue({ guarantees }: World, { service, beforeMs }: FindDueRequest) {
  const aggregates = guarantees.states.owed.flatMap(({ kind, state, duties }) =>
    duties.some(
      (duty) => duty.service === service && Math.max(duty.from ?? 0, state.updatedAt) <= beforeMs,
    )
      ? [{ workspace: state.workspace, kind, id: state.id }]
      : [],
  );
  return { aggregates };
}
