/** Every choice of a simulation comes from one seeded stream of numbers, so a seed replays it. */
export class Dice {
  constructor(private readonly numbers: Iterator<number, unknown>) {}

  below(limit: number): number {
    return Number(this.numbers.next().value) % limit;
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<Item>(items: readonly [Item, ...Item[]]): Item;
  pick<Item>(items: readonly Item[]): Item | undefined;
  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[this.below(items.length)];
  }

  some<Item>(items: readonly Item[], percent: number): Item[] {
    return items.filter(() => this.chance(percent));
  }

  /** Takes one of the choices, each as often as its weight says. */
  weighted<Result>(...choices: [weight: number, choice: () => Result][]): Result {
    let roll = this.below(choices.reduce((sum, [weight]) => sum + weight, 0));
    for (const [weight, choice] of choices) {
      if (roll < weight) return choice();
      roll -= weight;
    }
    throw new Error('there is nothing to choose from');
  }
}
