/**
 * Lets those who want the same thing share a read. One that is under way may already be out of
 * date, so whoever comes during it shares the next.
 */
export class SharedReads<Result> {
  private readonly underWay = new Map<string, { ended: Promise<void>; next?: Promise<Result> }>();

  run(key: string, read: () => Promise<Result>): Promise<Result> {
    const current = this.underWay.get(key);
    if (current) return (current.next ??= current.ended.then(() => this.run(key, read)));
    const result = read();
    const forget = (): void => void this.underWay.delete(key);
    this.underWay.set(key, { ended: result.then(forget, forget) });
    return result;
  }
}
