import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage, type Bus, type JetStreamTransport } from '@cadre/bus';
import { ProjectorService } from '@cadre/contracts';
import type { Logger } from './logger.js';

const PERIOD_MS = 2_000;

export interface ReconcilerOptions {
  readonly service: string;
  readonly bus: Bus;
  readonly transport: JetStreamTransport;
  readonly logger: Logger;
  readonly signal: AbortSignal;
}

/**
 * Prompts a service about work that has been its duty for a while: runs whose worker died, work
 * held back by a pause, reminders. The read model only suggests; the handler decides from the log.
 */
export async function reconcile({
  service,
  bus,
  transport,
  logger,
  signal,
}: ReconcilerOptions): Promise<void> {
  const complain = (err: unknown): void =>
    logger[isOutage(err) ? 'debug' : 'error']({ err }, 'reconciling failed');
  const sweep = async (): Promise<void> => {
    const { aggregates } = await bus.call(ProjectorService.method.findDue, {
      service,
      beforeMs: Date.now() - PERIOD_MS,
    });
    for (const { workspace, kind, id } of aggregates) {
      if (signal.aborted) return;
      await transport.prompt(kind, { workspace, id, cause: 'reconciler' }).catch(complain);
    }
  };
  for (let pause = PERIOD_MS; await sleep(pause, true, { signal }).catch(() => false);) {
    const started = performance.now();
    await sweep().catch(complain);
    // However much is due, sweeping takes at most a tenth of the time.
    pause = Math.max(PERIOD_MS, Math.min(10 * (performance.now() - started), 30_000));
  }
}
