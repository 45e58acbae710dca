import type { ForgeFinished, Plain } from '@cadre/contracts';
import { Inject, Injectable } from '@nestjs/common';
import { Counter, Gauge, Registry } from 'prom-client';
import type { Hardware } from './engine/engine.js';

@Injectable()
export class ForgeMetrics {
  private readonly backend: Gauge<'backend'>;
  private readonly jobs: Counter<'outcome'>;
  private readonly tokens: Counter<'kind'>;
  private readonly seconds: Counter;

  constructor(@Inject(Registry) registry: Registry) {
    const registers = [registry];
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
  }

  running({ backend }: Hardware): void {
    this.backend.set({ backend }, 1);
  }

  finished(reply: Plain<ForgeFinished>, seconds: number): void {
    this.jobs.inc({ outcome: 'finished' });
    this.seconds.inc(seconds);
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
