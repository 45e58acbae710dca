import type { Bus } from '@cadre/bus';
import type { Stamp } from '@cadre/domain';
import type { KV } from 'nats';
import type { Folded } from './folded.js';

/** Raise this when the shape of any aggregate's state changes: older snapshots are then ignored. */
const STATE_SHAPE = 2;

/** Shortcuts through long histories. The log alone is the truth, so any of them may be missing. */
export interface Snapshots {
  get(key: string): Promise<Folded<Stamp> | undefined>;
  put(key: string, folded: Folded<Stamp>): Promise<void>;
}

export class KeyValueSnapshots implements Snapshots {
  private constructor(private readonly bucket: KV) {}

  static async open(bus: Bus): Promise<Snapshots> {
    return new KeyValueSnapshots(
      await bus.jetStream.views.kv('cadre-snapshots', { replicas: bus.replicas }),
    );
  }

  async get(key: string): Promise<Folded<Stamp> | undefined> {
    const entry = await this.bucket.get(`${STATE_SHAPE}.${key}`);
    return entry?.operation === 'PUT' ? entry.json() : undefined;
  }

  async put(key: string, folded: Folded<Stamp>): Promise<void> {
    await this.bucket.put(`${STATE_SHAPE}.${key}`, JSON.stringify(folded));
  }
}
