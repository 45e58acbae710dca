import type { ApiRuntime, Plain } from '@cadre/contracts';
import type { LanguageModelUsage } from 'ai';
import { CHARACTERS_PER_TOKEN } from '../prompts/prompt.js';
import type { Spending } from '../runtime-port.js';

/** Anthropic's price for writing to its cache, as a multiple of the price of input. */
const CACHE_WRITE_FACTOR = 1.25;

/** The tokens and the cost of a run's calls. */
export class Bill {
  spent: Spending = {};
  private priced = true;

  constructor(
    private readonly prices: Pick<Plain<ApiRuntime>, 'inputUsd' | 'outputUsd' | 'cachedInputUsd'>,
  ) {}

  /** Where a server counts nothing, tokens are estimated so that their cap binds, and cost is unknown. */
  add(usage: LanguageModelUsage, characters: { input: number; output: number }): void {
    const { inputUsd, outputUsd, cachedInputUsd = inputUsd } = this.prices;
    const { cacheReadTokens: read = 0, cacheWriteTokens: written = 0 } = usage.inputTokenDetails;
    const counted = Boolean(usage.inputTokens);
    const input = counted
      ? (usage.inputTokens ?? 0)
      : Math.ceil(characters.input / CHARACTERS_PER_TOKEN);
    const output = counted
      ? (usage.outputTokens ?? 0)
      : Math.ceil(characters.output / CHARACTERS_PER_TOKEN);
    this.priced &&= counted && inputUsd !== undefined;
    const perMillion =
      (input - read + written * (CACHE_WRITE_FACTOR - 1)) * (inputUsd ?? 0) +
      read * (cachedInputUsd ?? 0) +
      output * (outputUsd ?? 0);
    const { inputTokens = 0, outputTokens = 0, costUsd = 0 } = this.spent;
    this.spent = {
      inputTokens: inputTokens + input,
      outputTokens: outputTokens + output,
      costUsd: this.priced ? costUsd + perMillion / 1e6 : undefined,
    };
  }
}
