import type { PromptResponse, UsageUpdate } from '@agentclientprotocol/sdk/unstable';
import type { Spending } from '../runtime-port.js';

/**
 * What an agent has used. It counts tokens only when a turn ends, too late for a cap. Until then
 * it tells the size of its context, and every call of its model reads at least that much.
 */
export class Usage {
  /** As the agent counts it, for the whole session. */
  sessionUsd: number | undefined;
  private ended: { input: number; output: number } | undefined;
  private earlierCalls = 0;
  private context = 0;

  /** `earlierUsd` is what the session had cost before this run. */
  constructor(private readonly earlierUsd = 0) {}

  get spent(): Spending {
    const { ended, sessionUsd, earlierUsd } = this;
    const live = this.earlierCalls + this.context;
    return {
      inputTokens: ended || live > 0 ? (ended?.input ?? 0) + live : undefined,
      outputTokens: ended?.output,
      costUsd:
        sessionUsd !== undefined && sessionUsd >= earlierUsd ? sessionUsd - earlierUsd : sessionUsd,
    };
  }

  update({ used, cost }: UsageUpdate): void {
    this.context = Math.max(0, used);
    if (cost?.currency.toUpperCase() === 'USD' && cost.amount >= 0) this.sessionUsd = cost.amount;
  }

  /** The model is called again with the tool's result. */
  toolEnded(): void {
    this.earlierCalls += this.context;
    this.context = 0;
  }

  turnEnded({ usage }: PromptResponse): void {
    if (!usage) {
      this.toolEnded();
      return;
    }
    const total = Math.max(
      usage.totalTokens,
      usage.inputTokens + usage.outputTokens,
      this.earlierCalls + this.context,
    );
    const { input = 0, output = 0 } = this.ended ?? {};
    this.ended = { input: input + total - usage.outputTokens, output: output + usage.outputTokens };
    this.earlierCalls = 0;
    this.context = 0;
  }
}
