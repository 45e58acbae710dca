import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@cadre/domain';
import type { CommitStreams, Found } from './commit-streams.js';
import type { Copied, Copy, Place } from './copy.js';

/** Lets the relay that got in first finish. */
const GIVE_WAY_MS = 5;

/**
 * Copies `$all` to JetStream. The nth commit there always becomes message n, so every service runs
 * a relay, none of them leads, and a copy that was lost comes back the same.
 */
export class Relay {
  private current: Promise<unknown> = Promise.resolve();
  private next?: Promise<void>;
  /** Saves reading again what other programs wrote after the commit at this position. */
  private scanned?: { position: number; end: Place | undefined };

  constructor(
    private readonly streams: CommitStreams,
    private readonly copy: Copy,
  ) {}

  /** Resolves once the copy has every commit that was stored before this call. */
  catchUp(): Promise<void> {
    // A pass that has begun may have missed that commit, so callers share the one after it.
    if (!this.next) {
      this.next = this.current.then(() => {
        this.next = undefined;
        return this.pass();
      });
      this.current = this.next.catch(() => undefined);
    }
    return this.next;
  }

  private async pass(): Promise<void> {
    // Under load the end keeps moving, so the goal is where it was first seen.
    let goal: Place | undefined;
    for (;;) {
      const last = await this.copy.last();
      if (goal && last && last.place.commit >= goal.commit) return;
      const position = last?.position ?? 0;
      const { commits, end, isLast } = await this.after(last);
      if (await this.copy.extend(position, commits)) {
        this.scanned = { position: position + commits.length, end };
        if (isLast) return;
      } else {
        if (isLast) goal ??= commits.at(-1)?.place;
        await sleep(GIVE_WAY_MS);
      }
    }
  }

  private async after(last: Copied | undefined): Promise<Found> {
    const shortcut = this.scanned?.position === (last?.position ?? 0) && this.scanned.end;
    // Another program's event may have been scavenged since.
    const found =
      (shortcut && (await this.streams.after(shortcut))) || (await this.streams.after(last?.place));
    if (found) return found;
    // As an outage, so that work waits for the right server and nothing is parked.
    throw new Refusal(
      'unavailable',
      `EventStoreDB lacks commit ${String(last?.position)} of the copy in NATS: point CADRE_EVENTSTORE_URL at the server that has it, or use an empty NATS`,
    );
  }
}
