import { isOutage, type Scope } from '@cadre/bus';
import type { StoredCommit } from '@cadre/event-log';
import { messageOf } from '@cadre/domain';
import { scopeOf, streamKey } from '@cadre/testing';
import type { Replica } from './replica.js';
import type { World } from './world.js';

const ACK_WAIT_MS = 10_000;
const FAILURES_BEFORE_PARKING = 6;

/** The bus: each commit reaches the services that it wakes at least once, in any order. */
export class Deliveries {
  unacknowledged = 0;
  private readonly listeners = new Set<{ key: string; replica: Replica; callback: () => void }>();

  constructor(private readonly world: World) {}

  listen(replica: Replica, scope: Scope, callback: () => void) {
    const listener = { key: streamKey(scope), replica, callback };
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  announce(stored: StoredCommit) {
    const { commit } = stored;
    const { world } = this;
    const announced = streamKey(scopeOf(commit));
    for (const { key, replica, callback } of this.listeners) {
      if (key === announced && !world.strikes('missed hint', 5))
        world.scheduler.after(world.latency(), replica, callback);
    }
    for (const service of commit.wakes) {
      this.deliver(service, stored, 0);
      if (world.strikes('duplicate', 5))
        this.deliver(service, stored, world.dice.pick([0, 200, 15_000]));
    }
  }

  deliver(service: string, delivered: StoredCommit, afterMs: number) {
    const { commit } = delivered;
    const { world } = this;
    const { workspace, kind, id } = scopeOf(commit);
    let acknowledged = false;
    let failures = 0;
    this.unacknowledged++;

    const handle = async (replica: Replica) => {
      try {
        // Other replicas got the rest.
        const earlier = world.log
          .stream({ workspace, kind, id })
          .filter(({ position }) => position < delivered.position)
          .slice(-8)
          .filter(() => world.dice.chance(0.9));
        const prompt = { workspace, id, cause: commit.id, delivered: { ...delivered, earlier } };
        await replica.prompt(kind, prompt);
        if (!acknowledged) this.unacknowledged--;
        acknowledged = true;
      } catch (error) {
        if (!isOutage(error) && ++failures === FAILURES_BEFORE_PARKING)
          world.guarantees.broken(`${service} keeps failing on ${id}: ${messageOf(error)}`);
      }
    };
    const offer = () => {
      if (acknowledged) return;
      const replica = world.anyReplica(service);
      if (replica) world.scheduler.after(world.latency(), replica, () => handle(replica));
      world.scheduler.after(replica ? ACK_WAIT_MS : 500, undefined, offer);
    };
    world.scheduler.after(afterMs, undefined, offer);
  }
}
