import { basename } from 'node:path';
import type { ForgeProgress } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import type { RunContext, RuntimeResult } from '../runtime-port.js';
import type { ForgeEvent, ForgeQueue } from './forge-queue.js';
import type { Answer, LocalModel, Question } from './local-model.js';

const PROGRESS_STEP_PERCENT = 5;

/** The Forge as one run sees it. Only the time that the model works for the run counts against its limit. */
export class QueuedModel implements LocalModel {
  private name: string | undefined;
  private inputTokens = 0;
  private outputTokens = 0;
  private spentMs = 0;
  private lastProgress = '';

  constructor(
    private readonly queue: Pick<ForgeQueue, 'submit'>,
    private readonly spec: string,
    private readonly run: Pick<RunContext, 'say' | 'signal' | 'timeoutMs' | 'meter'>,
  ) {}

  get usage(): Omit<RuntimeResult, 'ending'> {
    return { model: this.name, inputTokens: this.inputTokens, outputTokens: this.outputTokens };
  }

  async ask(question: Question): Promise<Answer> {
    const { say, signal, timeoutMs, meter } = this.run;
    const late = new AbortController();
    const overtime = new Refusal(
      'over_limit',
      `it ran past its time limit of ${timeoutMs / 1000} s`,
    );
    let clock: { since: number; timer: NodeJS.Timeout } | undefined;

    const onEvent = (event: ForgeEvent): void => {
      if (event.case === 'progress') this.showProgress(event.value);
      if (event.case === 'text') say(event.value);
      if (event.case === 'started') {
        const timer = setTimeout(() => late.abort(overtime), Math.max(0, timeoutMs - this.spentMs));
        clock ??= { since: performance.now(), timer };
        this.introduce(event.value.model);
        if (question.prefill)
          say(question.prefill.slice(question.prefill.trimEnd().lastIndexOf('\n') + 1));
      }
    };
    try {
      const request = { ...question, model: this.spec };
      const finished = await this.queue.submit(
        request,
        onEvent,
        AbortSignal.any([signal, late.signal]),
      );
      this.inputTokens += finished.inputTokens;
      this.outputTokens += finished.outputTokens;
      meter({ inputTokens: this.inputTokens, outputTokens: this.outputTokens });
      say(question.stop?.[0]?.trim() ? `${question.stop[0]}\n` : '\n');
      return finished;
    } finally {
      clearTimeout(clock?.timer);
      this.spentMs += clock ? performance.now() - clock.since : 0;
    }
  }

  private introduce(model: string): void {
    // The name ends up in commits, where the folders of a model on disk do not belong.
    const name = model.startsWith('hf:') ? model : basename(model);
    if (name !== this.name) this.run.say(`Model: ${name}\n`);
    this.name = name;
  }

  private showProgress({ model, phase, doneBytes, totalBytes }: ForgeProgress): void {
    const steps = Math.floor((100 * doneBytes) / totalBytes / PROGRESS_STEP_PERCENT);
    const doing = phase === 'download' ? 'Downloading' : 'Converting';
    const line = `${doing} ${model}: ${steps * PROGRESS_STEP_PERCENT}% of ${Math.round(totalBytes / 1e6)} MB\n`;
    if (line !== this.lastProgress) this.run.say(line);
    this.lastProgress = line;
  }
}
