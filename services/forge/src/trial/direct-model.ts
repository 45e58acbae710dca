import type { Answer, LocalModel, Question } from '@cadre/agents';
import { engineSettings } from '../engine/engine-settings.js';
import { Engine, type Hardware } from '../engine/engine.js';
import type { LoadedModel } from '../engine/loaded-model.js';

const UNSET = { prefill: '', grammar: '', stop: [], temperature: 0, seed: 0 };

/** The Forge's engine in this process, with no queue before it. */
export class DirectModel implements LocalModel, AsyncDisposable {
  readonly work = { read: 0, written: 0, drafted: 0, accepted: 0, seconds: 0 };

  private constructor(
    private readonly engine: Engine,
    private readonly model: LoadedModel,
  ) {}

  static async load(path: string, env: NodeJS.ProcessEnv): Promise<DirectModel> {
    const engine = await Engine.start(engineSettings(env), (message) => console.error(message));
    return new DirectModel(engine, await engine.load(path));
  }

  get hardware(): Hardware {
    return this.engine.hardware;
  }

  async ask(question: Question): Promise<Answer> {
    const since = performance.now();
    const never = new AbortController().signal;
    const reply = await this.model.generate({ ...UNSET, ...question }, () => undefined, never);
    this.work.seconds += (performance.now() - since) / 1000;
    this.work.read += reply.inputTokens - reply.cachedTokens;
    this.work.written += reply.outputTokens;
    this.work.drafted += reply.draftedTokens;
    this.work.accepted += reply.acceptedTokens;
    return reply;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.engine[Symbol.asyncDispose]();
  }
}
