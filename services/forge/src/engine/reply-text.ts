/** A character is at most this many tokens, so text that is still broken after them is the model's own. */
const MAX_TOKENS_PER_CHARACTER = 4;

/** Turns tokens into pieces of text, holding back half a character and what may become a stop text. */
export class ReplyText<Token> {
  private readonly decoded: Token[] = [];
  private undecoded: Token[] = [];
  private held = '';
  private released = '';

  constructor(
    private readonly decode: (tokens: Token[], before: Token[]) => string,
    private readonly stops: readonly string[],
    private readonly onText: (text: string) => void,
  ) {}

  /** True when the reply has reached a stop text. */
  add(token: Token): boolean {
    this.undecoded.push(token);
    const text = this.decode(this.undecoded, this.decoded);
    if (text.endsWith('\uFFFD') && this.undecoded.length < MAX_TOKENS_PER_CHARACTER) return false;
    this.decoded.push(...this.undecoded);
    this.undecoded = [];
    this.held += text;

    const stopAt = Math.min(
      ...this.stops.map((stop) => this.held.indexOf(stop)).filter((at) => at >= 0),
    );
    if (stopAt !== Infinity) {
      this.held = this.held.slice(0, stopAt);
      return true;
    }
    let safe = 0;
    const mayStop = (rest: string): boolean => this.stops.some((stop) => stop.startsWith(rest));
    while (safe < this.held.length && !mayStop(this.held.slice(safe))) safe++;
    this.release(safe);
    return false;
  }

  /** Gives the whole reply. */
  end(): string {
    this.held += this.decode(this.undecoded, this.decoded);
    this.release(this.held.length);
    return this.released;
  }

  private release(length: number): void {
    if (length > 0) this.onText(this.held.slice(0, length));
    this.released += this.held.slice(0, length);
    this.held = this.held.slice(length);
  }
}
