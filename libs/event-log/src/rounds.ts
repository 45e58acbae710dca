import { setImmediate as endOfTurn } from 'node:timers/promises';

interface Round<Item, Result> {
  readonly items: [Item, ...Item[]];
  readonly result: Promise<Result>;
  begun: boolean;
}

/**
 * Does one piece of work for all who ask at about the same time, and one at a time for each key.
 * Work that is under way may already be out of date, so whoever comes during it shares the next.
 */
export class Rounds<Item, Result> {
  private readonly latest = new Map<string, Round<Item, Result>>();

  constructor(private readonly work: (items: readonly [Item, ...Item[]]) => Promise<Result>) {}

  join(key: string, item: Item): Promise<Result> {
    const before = this.latest.get(key);
    if (before && !before.begun) {
      before.items.push(item);
      return before.result;
    }
    const begin = async (): Promise<Result> => {
      round.begun = true;
      try {
        return await this.work(round.items);
      } finally {
        if (this.latest.get(key) === round) this.latest.delete(key);
      }
    };
    const round: Round<Item, Result> = {
      items: [item],
      result: (before?.result ?? endOfTurn()).then(begin, begin),
      begun: false,
    };
    this.latest.set(key, round);
    return round.result;
  }
}
