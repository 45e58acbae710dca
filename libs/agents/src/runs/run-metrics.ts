import { nameOf, RunKind } from '@cadre/contracts';
import type { Claim } from '@cadre/domain';
import { Injectable } from '@nestjs/common';
import { Gauge, Histogram, Registry } from 'prom-client';

@Injectable()
export class RunMetrics {
  private readonly live: Gauge<'kind'>;
  private readonly seconds: Histogram<'kind' | 'runtime' | 'ending'>;

  constructor(registry: Registry) {
    const registers = [registry];
    this.live = new Gauge({
      name: 'cadre_runs_live',
      help: 'Runs under way in this process.',
      labelNames: ['kind'],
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
  begin(run: Claim): (ending: string) => void {
    const kind = nameOf(RunKind, run.kind);
    const stopTimer = this.seconds.startTimer({ kind, runtime: run.runtime });
    this.live.inc({ kind });
    return (ending) => {
      this.live.dec({ kind });
      stopTimer({ ending });
    };
  }
}
