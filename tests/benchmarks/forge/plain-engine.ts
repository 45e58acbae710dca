import type { Answer, LocalModel, Question } from '@cadre/agents';
import { Refusal } from '@cadre/domain';
import type { DirectModel } from '@cadre/forge';
import {
  type ChatHistoryItem,
  getLlama,
  type LlamaContextSequence,
  LlamaLogLevel,
  resolveChatWrapper,
  type Token,
} from 'node-llama-cpp';
import { PLAIN_CONTEXT } from './peer.js';

/** The Forge's own build of llama.cpp, on the same hardware, writing one token at a time. */
export class PlainEngine implements LocalModel, AsyncDisposable {
  private constructor(private readonly sequence: LlamaContextSequence) {}

  static async load(modelPath: string, { backend, threads }: DirectModel['hardware']) {
    const gpu = backend !== 'cpu' && backend;
    const llama = await getLlama({ gpu, build: 'never', logLevel: LlamaLogLevel.error });
    const model = await llama.loadModel({ modelPath });
    const context = await model.createContext({ contextSize: PLAIN_CONTEXT, threads });
    return new PlainEngine(context.getSequence());
  }

  async ask({ system, turns, prefill = '', stop = [], maxTokens }: Question): Promise<Answer> {
    const { model } = this.sequence;
    const chatHistory: ChatHistoryItem[] = [
      { type: 'system', text: system },
      { type: 'user', text: turns[0]! },
      { type: 'model', response: [] },
    ];
    const format = resolveChatWrapper(model, { type: 'jinjaTemplate', warningLogs: false });
    const prompt = [
      ...format.generateContextState({ chatHistory }).contextText.tokenize(model.tokenizer),
      ...model.tokenize(prefill, false, 'trimLeadingSpace'),
    ];
    if (prompt.length + maxTokens >= PLAIN_CONTEXT) throw new Refusal('over_limit', 'too large');

    await this.sequence.clearHistory();
    const written: Token[] = [];
    const text = () => model.detokenize(written, false, prompt);
    for await (const token of this.sequence.evaluate(prompt)) {
      if (written.push(token) >= maxTokens) break;
      const end = model.detokenize(written.slice(-8));
      const met = stop.find((each) => end.includes(each));
      if (met) return { text: text().split(met)[0]!, truncated: false };
    }
    return { text: text(), truncated: written.length >= maxTokens };
  }

  async [Symbol.asyncDispose]() {
    await this.sequence.model.dispose();
  }
}
