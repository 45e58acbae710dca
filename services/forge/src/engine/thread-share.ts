import { cpus } from 'node:os';

/** Milliseconds so far: of the clock, and of cores that were idle or worked for this process. */
export interface CoreTime {
  readonly elapsed: number;
  readonly available: number;
}

/** The kernel counts idle time in steps of 10 ms, so a shorter span would be mostly noise. */
const SPAN_MS = 250;
/** A core that others use less than this much counts as free. */
const TOLERANCE = 0.35;

/**
 * Says how many threads to run. llama.cpp's threads wait for each other by spinning, so one that
 * has to share its core stalls them all. It is quicker to leave a busy core alone.
 */
export class ThreadShare {
  private threads: number;
  private last: CoreTime;

  constructor(
    private readonly most: number,
    private readonly now: () => CoreTime = coreTime,
  ) {
    this.threads = most;
    this.last = now();
  }

  /** What ran between two jobs says little about the next. */
  beginJob(): void {
    this.last = this.now();
  }

  current(): number {
    const time = this.now();
    const span = time.elapsed - this.last.elapsed;
    if (span >= SPAN_MS) {
      const free = Math.floor((time.available - this.last.available) / span + TOLERANCE);
      this.threads = Math.max(1, Math.min(this.most, free));
      this.last = time;
    }
    return this.threads;
  }
}

function coreTime(): CoreTime {
  const { user, system } = process.cpuUsage();
  const idle = cpus().reduce((sum, { times }) => sum + times.idle, 0);
  return { elapsed: performance.now(), available: idle + (user + system) / 1000 };
}
