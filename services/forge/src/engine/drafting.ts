/** A model with the tokens that it has read so far. */
export interface Sequence<Token> {
  readonly tokens: readonly Token[];
  /** Forgets all but the first `length` tokens. */
  keep(length: number): Promise<void>;
  /** Reads the tokens in one batch, and gives the token that the model would write after each. */
  predict(tokens: Token[]): Promise<Token[]>;
}

export interface DraftTally {
  drafted: number;
  accepted: number;
}

/**
 * A short match is often chance, and a wrong draft costs time. With the token before it, each draft
 * fills a batch of 4, 8 or 16, which the processor's kernels take whole.
 */
const DRAFTS = [
  { match: 16, size: 15 },
  { match: 8, size: 7 },
  { match: 2, size: 3 },
] as const;
const LONGEST_MATCH = DRAFTS[0].match;

/** What followed the latest of the longest earlier matches of the history's end. */
export function draftFrom<Token>(history: readonly Token[]): Token[] {
  const last = history.length - 1;
  let best = { end: 0, length: 0 };
  for (let end = last - 1; end >= 0 && best.length < LONGEST_MATCH; end--) {
    let length = 0;
    while (length < LONGEST_MATCH && history[end - length] === history[last - length]) length++;
    if (length > best.length) best = { end, length };
  }
  const size = DRAFTS.find(({ match }) => best.length >= match)?.size ?? 0;
  return history.slice(best.end + 1, best.end + 1 + size);
}

/**
 * Writes up to `limit` tokens after the sequence's tokens and `next`. An edit mostly repeats its
 * input, so each step guesses the following tokens from the text so far, and keeps those that the
 * model would have written anyway.
 */
export async function* decodeWithDrafts<Token>(
  sequence: Sequence<Token>,
  next: Token,
  limit: number,
  tally: DraftTally,
): AsyncGenerator<Token> {
  const history = [...sequence.tokens, next];
  const end = history.length + limit;
  while (history.length < end) {
    const draft = draftFrom(history).slice(0, end - history.length - 1);
    const predicted = await sequence.predict([...history.slice(-1), ...draft]);
    const agreed = predicted.findIndex((token, index) => token !== draft[index]);
    const written = predicted.slice(0, agreed + 1);
    tally.drafted += draft.length;
    tally.accepted += agreed;

    await sequence.keep(history.length + agreed);
    history.push(...written);
    yield* written;
  }
}
