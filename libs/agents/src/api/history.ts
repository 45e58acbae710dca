import type { ModelMessage } from 'ai';

const DROPPED =
  '\n\n[Your oldest steps are left out, to fit your context. The files keep your edits.]';

/** How far a full history is cut back. Cutting seldom keeps the provider's cache of it valid. */
const CUT_TO = 0.75;

/** The prompt and the rounds since, within a number of characters. A round is kept or dropped whole. */
export class History {
  private readonly rounds: { messages: ModelMessage[]; characters: number }[] = [];
  private dropped = false;

  constructor(
    private readonly prompt: string,
    private readonly room: number,
  ) {}

  get characters(): number {
    return this.rounds.reduce((sum, round) => sum + round.characters, this.prompt.length);
  }

  get messages(): ModelMessage[] {
    const opening: ModelMessage = {
      role: 'user',
      content: this.prompt + (this.dropped ? DROPPED : ''),
    };
    const all = [opening, ...this.rounds.flatMap(({ messages }) => messages)];
    const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
    return all.map((message, at) =>
      at === 0 || at === all.length - 1 ? { ...message, providerOptions } : message,
    );
  }

  add(messages: ModelMessage[]): void {
    this.rounds.push({ messages, characters: JSON.stringify(messages).length });
    if (this.characters <= this.room) return;
    while (this.rounds.length > 1 && this.characters > this.room * CUT_TO) {
      this.rounds.shift();
      this.dropped = true;
    }
  }
}
