import { nameOf, RunKind } from '@cadre/contracts';
import type { Claim } from '@cadre/domain';
import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Spending } from '../runtime-port.js';

@Injectable()
export class RunMetrics {
  private readonly live: Gauge<'kind'>;
  private readonly seconds: Histogram<'kind' | 'runtime' | 'ending'>;

  private readonly tokens: Counter<'runtime'>;
  private readonly cost: Counter<'runtime'>;
  private readonly local: Counter<'ending'>;
  private readonly escalations: Counter;

  constructor(registry: Registry) {
    const registers = [registry];
    this.live = new Gauge({
      name: 'cadre_runs_live',
      help: 'Runs under way in this process.',
      labelNames: ['kind'],
      registers,
    });
    this.tokens = new Counter({
      name: 'cadre_run_tokens_total',
      help: 'Tokens that runs read and wrote.',
      labelNames: ['runtime'],
      registers,
    });
    this.cost = new Counter({
      name: 'cadre_run_cost_dollars_total',
      help: 'What runs cost, where that is known.',
      labelNames: ['runtime'],
      registers,
    });
    this.local = new Counter({
      name: 'cadre_local_first_runs_total',
      help: 'Executions that the Forge tried first, by how they ended.',
      labelNames: ['ending'],
      registers,
    });
    this.escalations = new Counter({
      name: 'cadre_escalations_total',
      help: 'Issues that went from the Forge to a premium runtime.',
      registers,
    });
    this.seconds = new Histogram({
      name: 'cadre_run_seconds',
      help: 'How long runs took, by how they ended.',
      labelNames: ['kind', 'runtime', 'ending'],
      buckets: [1, 5, 15, 60, 300, 900, 1800],
      registers,
    });
  }

  /** Counts a run as live, until the returned function is told how it ended. */
  begin(run: Claim): (ending: string, spent: Spending) => void {
    const kind = nameOf(RunKind, run.kind);
    const stopTimer = this.seconds.startTimer({ kind, runtime: run.runtime });
    this.live.inc({ kind });
    if (run.escalation) this.escalations.inc();
    return (ending, { inputTokens = 0, outputTokens = 0, costUsd = 0 }) => {
      this.tokens.inc({ runtime: run.runtime }, inputTokens + outputTokens);
      this.cost.inc({ runtime: run.runtime }, costUsd);
      if (run.localFirst) this.local.inc({ ending });
      this.live.dec({ kind });
      stopTimer({ ending });
    };
  }
}
