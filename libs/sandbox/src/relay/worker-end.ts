import { randomBytes } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import type { NatsConnection, Subscription } from 'nats';
import { z } from 'zod';
import {
  type Answer,
  type Exchange,
  HOLD_MS,
  type LinkName,
  LINKS,
  subjectOf,
} from './exchange.js';
import { LinkEnd } from './link-end.js';

const exchange: z.ZodType<Exchange> = z.object({
  pod: z.string(),
  claim: z.string(),
  link: z.enum(LINKS),
  offset: z.int().min(0),
  bytes: z.instanceof(Uint8Array).optional(),
});

const OVER: Answer = { refused: 'the run is over' };

/** The worker's end of the links to one pod. Its token is good until `close`. */
export class WorkerEnd {
  readonly token = randomBytes(32).toString('hex');
  readonly links: Record<LinkName, LinkEnd> = { files: new LinkEnd(), steps: new LinkEnd() };
  /** The pod that claimed the run, and when it was last heard, by `performance.now()`. */
  claimant: { pod: string; claim: string; heardAt: number } | undefined;
  private readonly subscription: Subscription;

  constructor(
    bus: NatsConnection,
    private readonly patienceMs: number,
  ) {
    this.subscription = bus.subscribe(subjectOf(this.token), {
      callback: (error, message) => {
        if (error) return;
        this.answer(message.data)
          .catch((): Answer => ({
            refused: 'the runner image is not of the same version as Cadre',
          }))
          .then((answer) => message.respond(serialize(answer)))
          // The pod asks again.
          .catch(() => undefined);
      },
    });
  }

  get silent(): boolean {
    return performance.now() - (this.claimant?.heardAt ?? Infinity) > this.patienceMs;
  }

  /** Whatever waits on the pod gets the reason. */
  close(reason: Error): void {
    this.subscription.unsubscribe();
    for (const link of Object.values(this.links)) link.destroy(reason);
  }

  private async answer(request: Uint8Array): Promise<Answer> {
    const { pod, claim, link, offset, bytes } = exchange.parse(deserialize(request));
    if (this.claimant && this.claimant.claim !== claim)
      return { refused: `the pod ${this.claimant.pod} has claimed this run` };
    this.claimant = { pod, claim, heardAt: performance.now() };
    const end = this.links[link];
    if (bytes) end.incoming(offset, bytes);
    const holdMs = Math.min(HOLD_MS, this.patienceMs / 4);
    const answer = bytes ? Buffer.of() : await end.outgoing(offset, holdMs);
    return end.destroyed ? OVER : { bytes: answer };
  }
}
