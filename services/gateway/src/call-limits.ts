import { Refusal } from '@cadre/domain';
import { sha256 } from '@cadre/event-log';
import { readVariables } from '@cadre/platform';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';

const BURST_MS = 10_000;
const REMEMBERED = 50_000;
/** A full gateway still takes the streams of this many callers. */
const CALLERS_WITH_STREAMS = 16;
const STREAM_RETRY_MS = 1_000;

const count = z.coerce.number().int().min(0);
const variables = z.object({
  CADRE_API_RATE: count.default(1_000),
  CADRE_API_FAILURE_RATE: count.default(100),
  CADRE_API_STREAMS: count.default(256),
});

/** The caller asks for too much at once, and may try again after a while. */
export class RateLimited extends Error {
  constructor(
    message: string,
    readonly retryAfterMs: number,
  ) {
    super(message);
  }
}

/** So many a second for each key, and ten seconds' worth at once. A rate of 0 allows any number. */
class Allowance {
  /** When each key will have earned back all that it has used. */
  private readonly evenAt = new LRUCache<string, number>({ max: REMEMBERED });

  constructor(
    readonly perSecond: number,
    private readonly now: () => number,
  ) {}

  /** Zero when one more is allowed now. */
  waitMs(key: string): number {
    if (this.perSecond === 0) return 0;
    return Math.max(0, Math.ceil(this.afterOneMore(key) - BURST_MS - this.now()));
  }

  use(key: string): void {
    if (this.perSecond > 0) this.evenAt.set(key, this.afterOneMore(key));
  }

  private afterOneMore(key: string): number {
    return Math.max(this.evenAt.get(key) ?? 0, this.now()) + 1_000 / this.perSecond;
  }
}

/** What one gateway allows each caller. */
export class CallLimits {
  private readonly calls: Allowance;
  private readonly failures: Allowance;
  private readonly mostStreams: number;
  private readonly streams = new Map<string, number>();
  private allStreams = 0;
  /** Many share a proxy's address, so one who guesses must not lock out those who are known. */
  private readonly proven = new LRUCache<string, true>({ max: REMEMBERED });

  constructor(env: NodeJS.ProcessEnv, now = (): number => performance.now()) {
    const limits = readVariables(variables, env);
    this.calls = new Allowance(limits.CADRE_API_RATE, now);
    this.failures = new Allowance(limits.CADRE_API_FAILURE_RATE, now);
    this.mostStreams = limits.CADRE_API_STREAMS || Infinity;
  }

  /** Runs `identify`, unless the address has failed too often and the bearer has never passed. */
  async authenticating<Call extends { readonly user: string }>(
    address: string,
    bearer: string,
    identify: () => Promise<Call>,
  ): Promise<Call> {
    const key = sha256(bearer);
    const waitMs = this.proven.get(key) ? 0 : this.failures.waitMs(address);
    if (waitMs > 0)
      throw new RateLimited('too many calls from this address have failed to authenticate', waitMs);
    try {
      const call = await identify();
      // A method that takes no token proves nothing.
      if (call.user !== '') this.proven.set(key, true);
      return call;
    } catch (error) {
      if (error instanceof Refusal && error.code === 'unauthenticated') {
        this.proven.delete(key);
        this.failures.use(address);
      }
      throw error;
    }
  }

  countCall(caller: string): void {
    const waitMs = this.calls.waitMs(caller);
    if (waitMs > 0)
      throw new RateLimited(
        `over the limit of ${this.calls.perSecond} calls a second (CADRE_API_RATE)`,
        waitMs,
      );
    this.calls.use(caller);
  }

  /** Takes one of the caller's places for a stream, until the signal aborts. */
  holdStream(caller: string, until: AbortSignal): void {
    until.throwIfAborted();
    const isOwn = (this.streams.get(caller) ?? 0) >= this.mostStreams;
    if (isOwn || this.allStreams >= this.mostStreams * CALLERS_WITH_STREAMS)
      throw new RateLimited(
        `${isOwn ? 'the caller' : 'the gateway'} has too many open streams (CADRE_API_STREAMS)`,
        STREAM_RETRY_MS,
      );
    this.addStreams(caller, 1);
    until.addEventListener('abort', () => this.addStreams(caller, -1));
  }

  private addStreams(caller: string, more: number): void {
    const open = (this.streams.get(caller) ?? 0) + more;
    this.allStreams += more;
    if (open > 0) this.streams.set(caller, open);
    else this.streams.delete(caller);
  }
}
