import { KeyedQueue } from '@cadre/event-log';

/** Runs each lane's jobs in turn, and the lanes side by side. A job that is there is not added again. */
export class Lanes {
  private readonly queue = new KeyedQueue();
  private readonly jobs = new Map<string, Promise<void>>();

  /** `job` handles its own errors. */
  add(lane: string, id: string, job: () => Promise<void>): void {
    const key = `${lane} ${id}`;
    if (this.jobs.has(key)) return;
    this.jobs.set(
      key,
      this.queue.run(lane, job).finally(() => this.jobs.delete(key)),
    );
  }

  async drained(): Promise<void> {
    await Promise.all(this.jobs.values());
  }
}
