import type { ForgeFinished, GenerateRequest, Plain } from '@cadre/contracts';
import { messageOf, Refusal } from '@cadre/domain';
import type {
  ChatHistoryItem,
  ChatWrapper,
  Llama,
  LlamaContextSequence,
  LlamaModel,
  Token,
} from 'node-llama-cpp';
import { decodeWithDrafts, type DraftTally, type Sequence } from './drafting.js';
import { ReplyText } from './reply-text.js';
import type { ThreadShare } from './thread-share.js';

export type Prompt = Omit<Plain<GenerateRequest>, 'model'>;

export interface Resources {
  readonly contextTokens: number;
  readonly threads: number;
  /** Absent when the number of threads is fixed. */
  readonly share: ThreadShare | undefined;
}

export interface Placement {
  readonly layers: number;
  readonly gpuLayers: number;
  readonly contextTokens: number;
}

/** A cancel or a busy core is noticed between batches. A processor gains nothing from larger ones. */
const READING_BATCH = { cpu: 64, gpu: 512 };

/** A model in memory, with what it last read. It writes one reply at a time. */
export class LoadedModel implements AsyncDisposable {
  private constructor(
    private readonly model: LlamaModel,
    private readonly sequence: LlamaContextSequence,
    private readonly chatFormat: ChatWrapper,
    private readonly share: ThreadShare | undefined,
  ) {}

  static async load(
    llama: Llama,
    modelPath: string,
    { contextTokens, threads, share }: Resources,
  ): Promise<LoadedModel> {
    const { resolveChatWrapper } = await import('node-llama-cpp');
    llama.maxThreads = threads;
    const model = await llama.loadModel({ modelPath });
    try {
      const context = await model.createContext({
        contextSize: { max: contextTokens },
        threads,
      });
      // The model's own template, for the library's ChatML doubles SmolLM2's first token.
      const chatFormat = resolveChatWrapper(model, { type: 'jinjaTemplate', warningLogs: false });
      return new LoadedModel(model, context.getSequence(), chatFormat, share);
    } catch (error) {
      await model.dispose();
      throw error;
    }
  }

  /** The library puts on the GPU what its free memory holds, and shortens the context to fit. */
  get placement(): Placement {
    const { gpuLayers, fileInsights } = this.model;
    return {
      layers: fileInsights.totalLayers,
      gpuLayers,
      contextTokens: this.sequence.contextSize,
    };
  }

  async generate(
    prompt: Prompt,
    onText: (text: string) => void,
    signal: AbortSignal,
  ): Promise<Plain<ForgeFinished>> {
    const input = this.tokenize(prompt);
    const room = this.sequence.contextSize - 1;
    if (input.length + prompt.maxTokens > room) {
      throw new Refusal(
        'over_limit',
        `too large for the model's context: ${input.length} tokens to read and up to ${prompt.maxTokens} to write, with room for ${room}`,
      );
    }
    this.share?.beginJob();
    // The last token is always read anew, for that is what yields the first of the reply.
    const [last] = input.slice(-1) as [Token];
    const cachedTokens = await this.read(input.slice(0, -1), signal);

    const tally: DraftTally = { drafted: 0, accepted: 0 };
    const tokens = prompt.grammar
      ? await this.decodeWithGrammar(prompt, last)
      : decodeWithDrafts(this.sampled(prompt), last, prompt.maxTokens, tally);
    const text = new ReplyText<Token>(
      (piece, before) => this.model.detokenize(piece, false, [last, ...before.slice(-2)]),
      prompt.stop,
      onText,
    );
    let outputTokens = 0;
    let ended = false;
    for await (const token of tokens) {
      this.betweenBatches(signal);
      ended = this.model.isEogToken(token) || text.add(token);
      if (++outputTokens >= prompt.maxTokens || ended) break;
    }
    return {
      text: text.end(),
      truncated: !ended,
      inputTokens: input.length,
      cachedTokens,
      outputTokens,
      draftedTokens: tally.drafted,
      acceptedTokens: tally.accepted,
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.model.dispose();
  }

  /** Only the chat format yields control tokens. Their names in a user's text stay text. */
  private tokenize({ system, turns, prefill }: Prompt): Token[] {
    const chatHistory: ChatHistoryItem[] = [
      { type: 'system', text: system },
      ...turns.map((text, index): ChatHistoryItem =>
        index % 2 === 0 ? { type: 'user', text } : { type: 'model', response: [text] },
      ),
      { type: 'model', response: [] },
    ];
    const { contextText } = this.chatFormat.generateContextState({ chatHistory });
    return [
      ...contextText.tokenize(this.model.tokenizer),
      ...this.model.tokenize(prefill, false, 'trimLeadingSpace'),
    ];
  }

  /** Makes these the sequence's tokens, and says how many it already had. */
  private async read(tokens: Token[], signal: AbortSignal): Promise<number> {
    await this.sequence.adaptStateToTokens(tokens, false);
    const cached = this.sequence.nextTokenIndex;
    const batch = READING_BATCH[this.model.llama.gpu ? 'gpu' : 'cpu'];
    for (let from = cached; from < tokens.length; from += batch) {
      this.betweenBatches(signal);
      await this.sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(from, from + batch));
    }
    return cached;
  }

  private betweenBatches(signal: AbortSignal): void {
    signal.throwIfAborted();
    if (this.share) this.model.llama.maxThreads = this.share.current();
  }

  private async decodeWithGrammar(prompt: Prompt, last: Token): Promise<AsyncIterable<Token>> {
    const { LlamaGrammarEvaluationState } = await import('node-llama-cpp');
    const grammar = await this.model.llama
      .createGrammar({ grammar: prompt.grammar })
      .catch((error: unknown) => {
        throw new Refusal('invalid', `the grammar is not valid GBNF: ${messageOf(error)}`);
      });
    return this.sequence.evaluate([last], {
      temperature: prompt.temperature,
      seed: prompt.seed,
      grammarEvaluationState: new LlamaGrammarEvaluationState({ model: this.model, grammar }),
      yieldEogToken: true,
    });
  }

  private sampled({ temperature, seed }: Prompt): Sequence<Token> {
    const { sequence } = this;
    return {
      tokens: sequence.contextTokens,
      keep: (length) =>
        sequence.eraseContextTokenRanges([{ start: length, end: sequence.nextTokenIndex }]),
      async predict(tokens) {
        const results = await sequence.controlledEvaluate(
          tokens.map((token, index) => {
            // A seed for each position, so that the reply does not depend on how it was batched.
            const options = {
              temperature,
              seed: (seed * 65_537 + sequence.nextTokenIndex + index) >>> 0,
            };
            return [token, { generateNext: { token: true, options } }];
          }),
        );
        return tokens.map((_, index) => {
          const token = results[index]?.next.token;
          if (token === undefined || token === null) throw new Error('the model gave no token');
          return token;
        });
      },
    };
  }
}
