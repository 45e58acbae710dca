/** Any number of items: `*` among characters, `**` among names. */
export const ANY = Symbol('any');

export type Sequence<Item> = readonly (Item | typeof ANY)[];

type Meet<Item> = (a: Item, b: Item) => boolean;

/** Whether something fits both sequences. At worst it takes the product of their lengths. */
export function sequencesMeet<Item>(
  a: Sequence<Item>,
  b: Sequence<Item>,
  meet: Meet<Item>,
): boolean {
  if (isFixed(b)) return covers(a, b, meet);
  if (isFixed(a)) return covers(b, a, meet);
  // Each side's wildcard can take in the other's middle, so only the ends can disagree.
  return startsMeet(a, b, meet) && startsMeet(a.toReversed(), b.toReversed(), meet);
}

function isFixed<Item>(sequence: Sequence<Item>): sequence is readonly Item[] {
  return !sequence.includes(ANY);
}

function startsMeet<Item>(a: Sequence<Item>, b: Sequence<Item>, meet: Meet<Item>): boolean {
  for (const [index, left] of a.entries()) {
    const right = b[index];
    if (left === ANY || right === ANY || right === undefined) break;
    if (!meet(left, right)) return false;
  }
  return true;
}

/** Only the latest wildcard is ever widened, which is enough and rules out exponential retries. */
function covers<Item>(pattern: Sequence<Item>, items: readonly Item[], meet: Meet<Item>): boolean {
  let step = 0;
  let taken = 0;
  let wildcard = -1;
  let resume = 0;
  while (taken < items.length) {
    const wanted = pattern[step];
    if (wanted === ANY) {
      wildcard = step++;
      resume = taken;
    } else if (wanted !== undefined && meet(wanted, items[taken] as Item)) {
      step++;
      taken++;
    } else if (wildcard >= 0) {
      step = wildcard + 1;
      taken = ++resume;
    } else {
      return false;
    }
  }
  while (pattern[step] === ANY) step++;
  return step === pattern.length;
}
