import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Checkout, type Mirror, removeFolder } from '@cadre/git';

/** The folders of one job at a time. */
export interface Slot {
  /** Out of the job's sight; it holds the others. */
  readonly dir: string;
  readonly work: string;
  readonly home: string;
  readonly tmp: string;
  readonly checkout: Checkout | undefined;
  readonly workspace: string;
  readonly mirror: Mirror | undefined;
}

/** Below this size of index, about 500 files, a new checkout is as quick as a cleaned one. */
const WORTH_KEEPING_BYTES = 40_000;
const MAX_IDLE = 8;
const IDLE_MS = 15 * 60_000;

/** Hands out job folders. Large checkouts are cleaned and kept a while for their workspace. */
export class Slots {
  private readonly taken = new Set<string>();
  private readonly idle = new Map<Slot, NodeJS.Timeout>();

  constructor(private readonly dir: string) {}

  async take(workspace: string, mirror: Mirror | undefined): Promise<Slot> {
    const slot = this.takeIdle(workspace, mirror) ?? this.create(workspace, mirror);
    const folders = [slot.work, slot.home, slot.tmp];
    await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true })));
    return slot;
  }

  async release(slot: Slot): Promise<void> {
    if (!(await this.cleaned(slot))) return this.discard(slot);
    const expire = (): void => void this.discard(slot).catch(() => undefined);
    this.idle.set(slot, setTimeout(expire, IDLE_MS).unref());
    const [oldest] = this.idle.keys();
    if (oldest && this.idle.size > MAX_IDLE) await this.discard(oldest);
  }

  async discard(slot: Slot): Promise<void> {
    this.wake(slot);
    await removeFolder(slot.dir);
    this.taken.delete(slot.dir);
  }

  private async cleaned({ dir, checkout, home, tmp }: Slot): Promise<boolean> {
    try {
      if (!checkout || (await stat(join(dir, 'index'))).size < WORTH_KEEPING_BYTES) return false;
      await Promise.all([checkout.clean(), removeFolder(home), removeFolder(tmp)]);
      return true;
    } catch {
      // Whatever the job did to it, the next one gets a new checkout.
      return false;
    }
  }

  private takeIdle(workspace: string, mirror: Mirror | undefined): Slot | undefined {
    const slot = [...this.idle.keys()].findLast(
      (each) => each.workspace === workspace && each.mirror === mirror,
    );
    if (slot) this.wake(slot);
    return slot;
  }

  private wake(slot: Slot): void {
    clearTimeout(this.idle.get(slot));
    this.idle.delete(slot);
  }

  /** Names are used again, because a set-up that sees its real path is cached by that path. */
  private create(workspace: string, mirror: Mirror | undefined): Slot {
    let number = 1;
    while (this.taken.has(join(this.dir, String(number)))) number++;
    const dir = join(this.dir, String(number));
    this.taken.add(dir);
    const work = join(dir, 'work');
    const checkout = mirror?.checkout(work, join(dir, 'index'));
    return {
      dir,
      work,
      home: join(dir, 'home'),
      tmp: join(dir, 'tmp'),
      checkout,
      workspace,
      mirror,
    };
  }
}
