import { nameOf, RunKind } from '@cadre/contracts';
import { isForge, type Claim, type Workspace } from '@cadre/domain';
import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** What this process runs. What runs spent is counted from the log, by the projector. */
@Injectable()
export class RunMetrics {
  private readonly live: Gauge<'kind'>;
  private readonly seconds: Histogram<'kind' | 'runtime' | 'ending'>;
  private readonly done: Counter<'place'>;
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
    this.done = new Counter({
      name: 'cadre_executions_done_total',
      help: 'Executions that ended well, by whether the Forge or a premium runtime did them.',
      labelNames: ['place'],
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
    // A series that first appeared at 1 would show no increase.
    for (const place of ['local', 'premium']) this.done.inc({ place }, 0);
    for (const ending of ['done', 'failed', 'blocked', 'interrupted'])
      this.local.inc({ ending }, 0);
  }

  /** Counts a run as live, until the returned function is told how it ended. */
  begin(run: Claim, workspace: Workspace): (ending: string) => void {
    const kind = nameOf(RunKind, run.kind);
    const stopTimer = this.seconds.startTimer({ kind, runtime: run.runtime });
    this.live.inc({ kind });
    if (run.escalation) this.escalations.inc();
    return (ending) => {
      if (run.kind === RunKind.EXECUTE && ending === 'done')
        this.done.inc({ place: isForge(workspace, run.runtime) ? 'local' : 'premium' });
      if (run.localFirst) this.local.inc({ ending });
      this.live.dec({ kind });
      stopTimer({ ending });
    };
  }
}
