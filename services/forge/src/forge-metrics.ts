import { ForgeQueue } from '@cadre/agents';
import { Bus } from '@cadre/bus';
import type { ForgeFinished, Plain } from '@cadre/contracts';
import { gaugeWhenScraped } from '@cadre/platform';
import { Inject, Injectable } from '@nestjs/common';
import { Counter, Gauge, Registry } from 'prom-client';
import type { Hardware } from './engine/engine.js';

@Injectable()
export class ForgeMetrics {
  private readonly backend: Gauge<'backend'>;
  private readonly jobs: Counter<'outcome'>;
  private readonly tokens: Counter<'kind'>;
  private readonly seconds: Counter;
  private readonly busy: Gauge;
  private readonly speed: Gauge;
  private readonly acceptance: Gauge;

  constructor(@Inject(Registry) registry: Registry, @Inject(Bus) bus: Bus) {
    const registers = [registry];
    const queue = new ForgeQueue(bus);
    gaugeWhenScraped(
      registry,
      {
        name: 'cadre_forge_queue_depth',
        help: 'Jobs that wait for an instance. Every instance reports the same queue.',
      },
      () => queue.depth(),
    );
    this.busy = new Gauge({
      name: 'cadre_forge_jobs_running',
      help: '1 while this instance has a job.',
      registers,
    });
    this.speed = new Gauge({
      name: 'cadre_forge_tokens_per_second',
      help: 'Tokens written a second in the last job, its reading included.',
      registers,
    });
    this.acceptance = new Gauge({
      name: 'cadre_forge_draft_acceptance_ratio',
      help: 'The share of drafted tokens that the model agreed with, in the last job that had any.',
      registers,
    });
    this.backend = new Gauge({
      name: 'cadre_forge_backend_info',
      help: 'What runs the model: cpu, cuda, metal or vulkan.',
      labelNames: ['backend'],
      registers,
    });
    this.jobs = new Counter({
      name: 'cadre_forge_jobs_total',
      help: 'Jobs taken from the queue, by how they ended.',
      labelNames: ['outcome'],
      registers,
    });
    this.tokens = new Counter({
      name: 'cadre_forge_tokens_total',
      help: 'Tokens read, found in the cache, written, drafted, and accepted from drafts.',
      labelNames: ['kind'],
      registers,
    });
    this.seconds = new Counter({
      name: 'cadre_forge_model_seconds_total',
      help: 'Time that the model spent on finished jobs.',
      registers,
    });
    // A series that first appeared above zero would show no increase.
    for (const outcome of ['finished', 'cancelled', 'refused', 'failed'])
      this.jobs.inc({ outcome }, 0);
    for (const kind of ['read', 'cached', 'written', 'drafted', 'accepted'])
      this.tokens.inc({ kind }, 0);
  }

  async busyWith(job: Promise<void>): Promise<void> {
    this.busy.inc();
    await job.finally(() => this.busy.dec());
  }

  running({ backend }: Hardware): void {
    this.backend.set({ backend }, 1);
  }

  finished(reply: Plain<ForgeFinished>, seconds: number): void {
    this.jobs.inc({ outcome: 'finished' });
    this.seconds.inc(seconds);
    this.speed.set(reply.outputTokens / seconds);
    if (reply.draftedTokens > 0) this.acceptance.set(reply.acceptedTokens / reply.draftedTokens);
    this.tokens.inc({ kind: 'read' }, reply.inputTokens - reply.cachedTokens);
    this.tokens.inc({ kind: 'cached' }, reply.cachedTokens);
    this.tokens.inc({ kind: 'written' }, reply.outputTokens);
    this.tokens.inc({ kind: 'drafted' }, reply.draftedTokens);
    this.tokens.inc({ kind: 'accepted' }, reply.acceptedTokens);
  }

  unfinished(outcome: 'cancelled' | 'refused' | 'failed'): void {
    this.jobs.inc({ outcome });
  }
}
