import { randomUUID } from 'node:crypto';
import type { KV } from 'nats';
import type { Bus } from './bus.js';

const BEAT_MS = 2_000;
/** A worker gives up its claims before anyone else may take it for dead. */
const GIVE_UP_MS = 10_000;
const EXPIRY_MS = 12_000;

export function openHeartbeats(bus: Bus): Promise<KV> {
  // Without direct gets every answer is the leader's, so a live worker never looks dead.
  const options = { ttl: EXPIRY_MS, replicas: bus.replicas, allow_direct: false };
  return bus.jetStream.views.kv('cadre-presence', options);
}

/** A worker's heartbeat. Its claims in the log hold for as long as it beats. */
export class Presence {
  readonly worker: string;
  private term = new AbortController();
  private readonly beating = setInterval(
    () => void this.beat().catch(() => undefined),
    BEAT_MS,
  ).unref();
  private lapse?: NodeJS.Timeout;

  private constructor(
    private readonly beats: KV,
    service: string,
  ) {
    this.worker = `${service}-${randomUUID().slice(0, 13)}`;
  }

  static async start(bus: Bus, service: string): Promise<Presence> {
    const presence = new Presence(await openHeartbeats(bus), service);
    await presence.beat();
    return presence;
  }

  /** Aborts when this worker has gone too long without a recorded beat. */
  get signal(): AbortSignal {
    return this.term.signal;
  }

  async isAlive(worker: string): Promise<boolean> {
    return (await this.beats.get(keyOf(worker)))?.operation === 'PUT';
  }

  async stop(): Promise<void> {
    clearInterval(this.beating);
    clearTimeout(this.lapse);
    // Should this fail, the beat expires by itself.
    await this.beats.delete(keyOf(this.worker)).catch(() => undefined);
  }

  private async beat(): Promise<void> {
    // The beat began to expire when it was stored, however late its acknowledgement is.
    const sent = performance.now();
    await this.beats.put(keyOf(this.worker), '');
    this.giveUpIn(GIVE_UP_MS - (performance.now() - sent));
  }

  private giveUpIn(ms: number): void {
    clearTimeout(this.lapse);
    this.lapse = setTimeout(() => this.giveUp(), ms).unref();
  }

  private giveUp(): void {
    this.term.abort(new Error('the worker lost touch with the bus'));
    this.term = new AbortController();
    this.giveUpIn(GIVE_UP_MS);
  }
}

/** The service is a token of its own, so that a credential can be held to its own workers. */
function keyOf(worker: string): string {
  return worker.replace('-', '.');
}
