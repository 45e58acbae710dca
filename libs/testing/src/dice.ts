import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** Choices that are the same for the same seed. */
export class Dice {
  private readonly generator;

  constructor(seed: number) {
    this.generator = xoroshiro128plus(seed);
    // Neighbouring seeds begin alike.
    this.generator.jump();
  }

  between(low: number, high: number): number {
    return low + ((this.generator.next() >>> 0) / 2 ** 32) * (high - low);
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.between(0, items.length))] as Item;
  }

  hex(length: number): string {
    let text = '';
    while (text.length < length) text += Math.floor(this.between(2 ** 24, 2 ** 28)).toString(16);
    return text.slice(0, length);
  }
}
