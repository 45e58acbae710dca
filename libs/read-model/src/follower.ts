import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@cadre/domain';
import type { CommitStore } from '@cadre/event-log';
import type { Database } from './database.js';
import type { Checkpoint } from './entities.js';
import { Generations } from './generations.js';
import { comesFrom, isWithin } from './provenance.js';

const CATCH_UP_MS = 20_000;
const CHECK_MS = 1_000;
/** Under load, commits gather for this long or until a query waits, so that one transaction carries many. */
const GATHER_MS = 200;
/** How often a replica that does not write looks at the checkpoint while a query waits. */
const WATCH_MS = 10;

/**
 * Keeps the read model level with the log. Of several followers on one database one writes: whoever
 * finds that another moved the checkpoint stands by, and takes over once it stays behind the log.
 */
export class Follower {
  isWriter = true;
  /** Why it has halted, if it has. It keeps trying. */
  trouble: unknown;
  private readonly generations: Generations;
  private readonly advanced = new EventEmitter().setMaxListeners(0);
  private checkpoint!: Checkpoint;
  private foreign?: Refusal;
  private lastCheck = { at: 0, position: 0, wasBehind: false };
  private wake = (): void => undefined;
  private hurry = (): void => undefined;

  private constructor(
    private readonly database: Database,
    private readonly store: CommitStore,
  ) {
    this.generations = new Generations(database, store);
  }

  /** Refuses rows that do not come from this log. */
  static async open(database: Database, store: CommitStore): Promise<Follower> {
    const follower = new Follower(database, store);
    await follower.check({ thoroughly: true });
    return follower;
  }

  get position(): number {
    return this.checkpoint.position;
  }

  /** Waits until the rows show every commit up to a position. */
  async reach(position: number): Promise<void> {
    let signal: AbortSignal | undefined;
    while (this.position < position && !this.foreign) {
      const advanced = once(this.advanced, 'advanced', {
        signal: (signal ??= AbortSignal.timeout(CATCH_UP_MS)),
      });
      this.wake();
      this.hurry();
      await advanced.catch(() => {
        throw new Refusal(
          'unavailable',
          `the read model is catching up: it is at ${this.position} of ${position}`,
        );
      });
    }
    if (this.foreign) throw new Refusal('unavailable', this.foreign.message);
  }

  async run(signal: AbortSignal, complain: (error: unknown) => void): Promise<void> {
    const stopListening = this.store.onAppend({}, () => this.isWriter && this.wake());
    signal.addEventListener('abort', () => this.wake());
    while (!signal.aborted) {
      // Armed before the step, so that an append during it is not slept through.
      const woken = new Promise<void>((resolve) => (this.wake = resolve));
      try {
        if (this.trouble || performance.now() - this.lastCheck.at >= CHECK_MS)
          await this.check({ thoroughly: this.trouble !== undefined });
        this.trouble = undefined;
        const isIdle = this.isWriter ? await this.write() : await this.standBy();
        if (!isIdle) continue;
        const timer = setTimeout(this.wake, CHECK_MS);
        await woken;
        clearTimeout(timer);
      } catch (error) {
        complain((this.trouble = error));
        await sleep(CHECK_MS, undefined, { signal }).catch(() => undefined);
      }
    }
    stopListening();
  }

  private get isAwaited(): boolean {
    return this.advanced.listenerCount('advanced') > 0;
  }

  private async write(): Promise<boolean> {
    const batch = await this.store.read({}, this.position);
    if (batch.length === 0) return true;
    const reached = await this.generations.advance(this.checkpoint, batch);
    if (reached) this.moveTo(reached);
    else this.notice(await this.inUse());
    if (!this.isAwaited && batch.length < 500) await this.gather();
    return false;
  }

  private gather(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, GATHER_MS);
      this.hurry = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  private async standBy(): Promise<boolean> {
    if (!this.isAwaited) return true;
    this.notice(await this.inUse());
    await sleep(WATCH_MS);
    return false;
  }

  private async check({ thoroughly }: { thoroughly: boolean }): Promise<void> {
    // In this order, or another replica could take the checkpoint past the head in between.
    const checkpoint = await this.inUse();
    const head = await this.store.head();
    if (!isWithin(checkpoint, head) || (thoroughly && !(await comesFrom(checkpoint, this.store)))) {
      this.foreign = new Refusal(
        'wrong_state',
        `the read model does not come from this log: if the log is the right one, ${this.database.howToEmpty} to rebuild it`,
      );
      this.advanced.emit('advanced');
      throw this.foreign;
    }
    this.foreign = undefined;
    this.notice(checkpoint);
    const { position } = checkpoint;
    if (this.lastCheck.wasBehind && this.lastCheck.position === position) this.isWriter = true;
    this.lastCheck = { at: performance.now(), position, wasBehind: position < head.position };
  }

  private async inUse(): Promise<Checkpoint> {
    const [checkpoint] = await this.generations.checkpoints();
    if (checkpoint) return checkpoint;
    await this.generations.begin(1, (await this.store.head()).identity);
    return this.inUse();
  }

  private notice(checkpoint: Checkpoint): void {
    const known = this.checkpoint as Checkpoint | undefined;
    if (checkpoint.generation === known?.generation) {
      if (checkpoint.position === known.position) return;
      if (checkpoint.position > known.position) this.isWriter = false;
    }
    this.moveTo(checkpoint);
  }

  private moveTo(checkpoint: Checkpoint): void {
    this.checkpoint = checkpoint;
    this.advanced.emit('advanced');
  }
}
