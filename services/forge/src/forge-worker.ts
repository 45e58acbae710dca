import { setTimeout } from 'node:timers/promises';
import { type ForgeJob, ForgeQueue } from '@cadre/agents';
import { Bus } from '@cadre/bus';
import { messageOf, Refusal } from '@cadre/domain';
import { Logger } from '@cadre/platform';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { engineSettings } from './engine/engine-settings.js';
import { Engine } from './engine/engine.js';
import { ForgeMetrics } from './forge-metrics.js';
import { type ModelProgress, ModelStore } from './models/model-store.js';

const RETRY_MS = 1000;
const PROGRESS_STEPS = 200;

/** Takes jobs from the queue, one at a time. */
@Injectable()
export class ForgeWorker implements OnModuleInit, OnModuleDestroy {
  private readonly settings = engineSettings(process.env);
  private readonly models = new ModelStore();
  private readonly stopping = new AbortController();
  private readonly queue: ForgeQueue;
  private engine: Engine | undefined;
  private working: Promise<void> | undefined;

  constructor(
    @Inject(Bus) bus: Bus,
    @Inject(Logger) private readonly logger: Logger,
    @Inject(ForgeMetrics) private readonly metrics: ForgeMetrics,
  ) {
    this.queue = new ForgeQueue(bus);
  }

  async onModuleInit(): Promise<void> {
    // A team that never uses the Forge never pays for llama.cpp, but a missing GPU is an error at once.
    if (this.settings.gpu !== 'auto' && this.settings.gpu !== 'off') await this.startedEngine();
    await this.queue.join(this.stopping.signal);
    this.working = this.work();
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.working;
    await this.engine?.[Symbol.asyncDispose]();
  }

  private async work(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await this.queue
        .take((job) => this.metrics.busyWith(this.answer(job)), signal)
        .catch(async (error: unknown) => {
          this.logger.warn({ cause: messageOf(error) }, 'cannot take a job');
          await setTimeout(RETRY_MS);
        });
    }
  }

  private async answer(job: ForgeJob): Promise<void> {
    const signal = AbortSignal.any([job.signal, this.stopping.signal]);
    try {
      await this.generate({ ...job, signal });
    } catch (error) {
      const { code, message } = await this.refusalFor(error, signal);
      job.send({ case: 'refused', value: { code, message } });
    }
  }

  private async generate({ request, signal, send }: ForgeJob): Promise<void> {
    const { name } = await this.models.resolve(request.model);
    let shown = -1;
    const onProgress = ({ phase, done, total }: ModelProgress): void => {
      const step = Math.floor((PROGRESS_STEPS * done) / total);
      if (step === shown) return;
      shown = step;
      send({ case: 'progress', value: { model: name, phase, doneBytes: done, totalBytes: total } });
    };
    const engine = await this.startedEngine();
    const { path } = await this.models.pull(name, { onProgress, signal });
    const model = await engine.load(path);

    send({ case: 'started', value: { model: name } });
    const since = performance.now();
    const reply = await model.generate(request, (value) => send({ case: 'text', value }), signal);
    const seconds = (performance.now() - since) / 1000;
    this.metrics.finished(reply, seconds);
    this.logger.info(
      { ...reply, ...model.placement, text: undefined, model: name, seconds },
      'job finished',
    );
    send({ case: 'finished', value: reply });
  }

  private async refusalFor(error: unknown, signal: AbortSignal): Promise<Refusal> {
    if (signal.aborted) {
      this.metrics.unfinished('cancelled');
      return new Refusal('unavailable', 'the Forge stopped in the middle of a job');
    }
    if (error instanceof Refusal && error.code !== 'unavailable') {
      this.metrics.unfinished('refused');
      this.logger.warn({ cause: error.message }, 'job refused');
      return error;
    }
    this.metrics.unfinished('failed');
    this.logger.error({ err: error }, 'job failed');
    // What the model has read may no longer be what it thinks it has.
    await this.engine?.unload();
    return new Refusal('wrong_state', `the Forge failed: ${messageOf(error)}`);
  }

  private async startedEngine(): Promise<Engine> {
    if (!this.engine) {
      this.engine = await Engine.start(this.settings, (message) => this.logger.warn(message));
      this.metrics.running(this.engine.hardware);
      this.logger.info(this.engine.hardware, 'llama.cpp started');
    }
    return this.engine;
  }
}
