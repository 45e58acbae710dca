import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import type { Dice } from './dice.js';

/** A simulated process. Its tasks are dropped once it is dead, and wait while it is frozen. */
export interface Owner {
  dead: boolean;
  frozenUntil: number;
}

type Property = [home: object, name: string, value: unknown];

interface Task {
  readonly at: number;
  readonly owner: Owner | undefined;
  action: (() => void) | undefined;
}

/**
 * Runs tasks one at a time in virtual time. Simulated processes share no promises, so whatever
 * follows from a task, the timers that it sets too, belongs to that task's owner.
 */
export class Scheduler {
  now = Date.UTC(2030, 0, 1);
  private owner: Owner | undefined;
  /** The latest first. */
  private readonly tasks: Task[] = [];

  constructor(private readonly dice: Dice) {}

  /** A task with no owner is the outside world's, and starts no promise. */
  after(ms: number, owner: Owner | undefined, action: () => void): Task {
    const task = { at: this.now + ms, owner, action };
    this.tasks.splice(this.tasks.findLastIndex(({ at }) => at > task.at) + 1, 0, task);
    return task;
  }

  async runWhile(condition: () => boolean): Promise<void> {
    const originals = replace(this.virtualGlobals());
    await this.run(condition).finally(() => replace(originals));
  }

  private async run(condition: () => boolean): Promise<void> {
    for (let task; condition() && (task = this.tasks.pop());) {
      const { at, owner, action } = task;
      if (!action || owner?.dead) continue;
      this.now = at;
      if (owner && owner.frozenUntil > at) {
        // A process that thaws meets its timers and its replies in any order.
        this.after(owner.frozenUntil - at + this.dice.between(0, 1), owner, () => task.action?.());
        continue;
      }
      this.owner = owner;
      action();
      // The next tick comes when every promise that can settle has.
      if (owner) await new Promise((resolve) => process.nextTick(resolve));
    }
  }

  private timer(callback: () => void, ms: number, repeats: boolean): VirtualTimer {
    const { owner } = this;
    let task: Task | undefined;
    const timer: VirtualTimer = {
      unref: () => timer,
      close: () => {
        if (task) task.action = undefined;
      },
      refresh: () => {
        timer.close();
        task = this.after(ms, owner, () => {
          if (repeats) timer.refresh();
          callback();
        });
        return timer;
      },
    };
    return timer.refresh();
  }

  private sleep(ms: number, value: unknown, signal: AbortSignal | undefined): Promise<unknown> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => reject(signal?.reason as Error);
      signal?.addEventListener('abort', abort);
      this.after(Math.max(1, ms), this.owner, () => {
        signal?.removeEventListener('abort', abort);
        resolve(value);
      });
    });
  }

  /** Libraries read the clock too, so it is replaced where they all find it. */
  private virtualGlobals(): Property[] {
    const clear = (timer?: VirtualTimer): void => timer?.close();
    const clock = (): number => Math.floor(this.now);
    return [
      [globalThis, 'setTimeout', (run: () => void, ms = 0) => this.timer(run, ms, false)],
      [globalThis, 'setInterval', (run: () => void, ms: number) => this.timer(run, ms, true)],
      [globalThis, 'clearTimeout', clear],
      [globalThis, 'clearInterval', clear],
      [Date, 'now', clock],
      [performance, 'now', clock],
      [Math, 'random', () => this.dice.between(0, 1)],
      [crypto, 'randomUUID', () => this.dice.hex(32)],
      [
        timers,
        'setImmediate',
        () => new Promise<void>((resolve) => this.after(0, this.owner, resolve)),
      ],
      [
        timers,
        'setTimeout',
        (ms: number, value: unknown, options?: { signal?: AbortSignal }) =>
          this.sleep(ms, value, options?.signal),
      ],
    ];
  }
}

interface VirtualTimer {
  unref(): VirtualTimer;
  refresh(): VirtualTimer;
  close(): void;
}

/** Gives what was there before. */
function replace(properties: Property[]): Property[] {
  const before = properties.map(([home, name, value]): Property => {
    const original: unknown = Reflect.get(home, name);
    Reflect.set(home, name, value);
    return [home, name, original];
  });
  syncBuiltinESMExports();
  return before;
}
