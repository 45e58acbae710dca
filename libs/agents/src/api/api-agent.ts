import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiRuntime, Plain } from '@cadre/contracts';
import { clip } from '@cadre/domain';
import type { LanguageModel, ToolResultPart } from 'ai';
import { reportOf, type Ending } from '../ending.js';
import { Narrator } from '../narrator.js';
import { CHARACTERS_PER_TOKEN } from '../prompts/prompt.js';
import { render } from '../prompts/templates.js';
import { redacted } from '../redacted.js';
import type { AgentRuntime, RunContext, RuntimeResult } from '../runtime-port.js';
import { Bill } from './bill.js';
import { checkoutTools } from './checkout-tools.js';
import { History } from './history.js';
import { callModel, Silence, type Reply } from './model-call.js';
import { modelOf } from './model.js';
import { describeError, isPassing, outageFrom } from './provider-error.js';
import { Toolbox } from './toolbox.js';

const RESULT_CHARACTERS = 30_000;
const RETRIES = 3;
const RETRY_MS = 500;
/** In mid-run, a limit that resets this soon is waited out, since ending would lose the work. */
const SHORT_WAIT_MS = 65_000;

/** The `api` runtime: Cadre's own tool loop. The key stays in the worker, outside the sandbox. */
export class ApiAgent implements AgentRuntime {
  constructor(private readonly settings: Plain<ApiRuntime>) {}

  async run(context: RunContext): Promise<RuntimeResult> {
    const { apiKeyEnv, model } = this.settings;
    const key = process.env[apiKeyEnv]?.trim() ?? '';
    if (apiKeyEnv !== '' && key === '')
      return { ending: { outage: { cause: `${apiKeyEnv} is not set where Cadre runs` } } };
    context.job.hide(key);
    const loop = new ToolLoop(this.settings, modelOf(this.settings, key), context);
    const ending = await loop.run();
    return { ending: redacted(ending, context.job), model, ...loop.bill.spent };
  }
}

/** What the provider answered when it was tried for the last time. */
class ProviderFailure extends Error {}

class ToolLoop {
  readonly bill: Bill;
  private readonly narrator: Narrator;
  private readonly toolbox: Toolbox;
  private readonly history: History;
  private readonly room: number;
  private readonly timeUp: AbortSignal;
  private readonly signal: AbortSignal;

  constructor(
    private readonly settings: Plain<ApiRuntime>,
    private readonly model: LanguageModel,
    private readonly context: RunContext,
  ) {
    this.bill = new Bill(settings);
    this.narrator = new Narrator(context);
    this.toolbox = new Toolbox(
      context,
      checkoutTools(context, settings, Date.now() + context.timeoutMs),
    );
    this.room = (settings.contextTokens - settings.maxOutputTokens) * CHARACTERS_PER_TOKEN;
    this.history = new History(context.prompt, this.room);
    this.timeUp = AbortSignal.timeout(context.timeoutMs);
    this.signal = AbortSignal.any([context.signal, this.timeUp]);
  }

  async run(): Promise<Ending> {
    try {
      return await this.untilReported();
    } catch (error) {
      this.context.signal.throwIfAborted();
      if (this.timeUp.aborted) return { failure: 'the agent was stopped at its time limit' };
      if (error instanceof Silence)
        return { failure: 'the agent was stopped after a long silence' };
      if (!(error instanceof ProviderFailure)) throw error;
      const outage = outageFrom(error.cause, this.context.job);
      return outage
        ? { outage }
        : { failure: clip(this.context.job.redact(describeError(error.cause)), 2_000) };
    } finally {
      this.narrator.end();
    }
  }

  private async untilReported(): Promise<Ending> {
    for (let reminded = false; ;) {
      const { messages, calls, usage, cutShort } = await this.ask();
      this.bill.add(usage, {
        input: this.history.characters,
        output: JSON.stringify(messages).length,
      });
      if (calls.length > 0) {
        // A reply that only reports is paid for, and stopping it would save nothing.
        if (calls.some(({ toolName }) => toolName !== 'report')) this.meter();
        this.history.add([...messages, { role: 'tool', content: await this.perform(calls) }]);
        const report = this.context.reported();
        if (report) return { report };
        this.meter();
        continue;
      }
      const ending = reportOf(this.narrator.words, this.context);
      if ('report' in ending) return ending;
      const problem = cutShort ? 'its reply was cut at max_output_tokens' : ending.failure;
      if (reminded) return { failure: problem };
      reminded = true;
      this.meter();
      this.history.add([...messages, { role: 'user', content: render('reminder', { problem }) }]);
    }
  }

  private meter(): void {
    this.context.meter(this.bill.spent);
    this.signal.throwIfAborted();
  }

  private async ask(): Promise<Reply> {
    const { model, signal, narrator, history, toolbox } = this;
    const { idleTimeoutMs, job } = this.context;
    const { maxOutputTokens } = this.settings;
    const onText = (text: string): void => narrator.speaks(text);
    for (let retries = 0; ; retries++) {
      narrator.newTurn();
      try {
        const request = {
          model,
          messages: history.messages,
          tools: toolbox.offered,
          maxOutputTokens,
        };
        return await callModel({ ...request, signal, idleTimeoutMs, onText });
      } catch (error) {
        if (signal.aborted || error instanceof Silence) throw error;
        const reset =
          this.bill.spent.inputTokens === undefined ? undefined : outageFrom(error, job)?.until;
        const wait = isPassing(error) ? RETRY_MS * 2 ** retries : (reset ?? Infinity) - Date.now();
        if (retries >= RETRIES || wait > SHORT_WAIT_MS)
          throw new ProviderFailure('', { cause: error });
        await sleep(Math.max(wait, 0), undefined, { signal });
      }
    }
  }

  /** One after another, in the model's order. Together the results take a quarter of the context at most. */
  private async perform(calls: Reply['calls']): Promise<ToolResultPart[]> {
    const characters = Math.min(RESULT_CHARACTERS, Math.floor(this.room / 4 / calls.length));
    const results: ToolResultPart[] = [];
    for (const call of calls) {
      this.narrator.acts(`${call.toolName} ${JSON.stringify(call.input)}`);
      results.push(await this.toolbox.call(call, characters));
      this.signal.throwIfAborted();
    }
    return results;
  }
}
