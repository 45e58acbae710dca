/** Runs tasks with the same key one after another, and holds nothing for idle keys. */
export class KeyedQueue {
  private readonly tails = new Map<string, Promise<void>>();

  run<Result>(key: string, task: () => Promise<Result>): Promise<Result> {
    const result = this.tails.get(key)?.then(task) ?? task();
    const forget = (): void => {
      if (this.tails.get(key) === tail) this.tails.delete(key);
    };
    const tail = result.then(forget, forget);
    this.tails.set(key, tail);
    return result;
  }
}
