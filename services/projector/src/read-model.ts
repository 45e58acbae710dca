import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage } from '@cadre/bus';
import { Refusal } from '@cadre/domain';
import { EventLog, follow } from '@cadre/event-log';
import { Endpoints, Logger, Settings } from '@cadre/platform';
import { openDatabase, Projection, Queries } from '@cadre/read-model';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Gauge, Registry } from 'prom-client';

const CATCH_UP_MS = 20_000;
/** Under load, commits gather for this long, so that one transaction carries many. */
const GATHER_MS = 25;

/** Keeps the read model level with the log, and lets a query wait until it is. */
@Injectable()
export class ReadModel implements OnModuleInit, OnModuleDestroy {
  private readonly advanced = new EventEmitter().setMaxListeners(0);
  private readonly stopping = new AbortController();
  private position = 0;
  private healthy = true;
  private queries!: Queries;
  private following?: Promise<void>;

  constructor(
    private readonly log: EventLog,
    private readonly settings: Settings,
    private readonly logger: Logger,
    endpoints: Endpoints,
    registry: Registry,
  ) {
    endpoints.readyWhen('the read model', () => this.healthy);
    const gauge: Gauge = new Gauge({
      name: 'cadre_read_model_position',
      help: 'The last log position in the read model.',
      registers: [registry],
      collect: () => gauge.set(this.position),
    });
  }

  async onModuleInit(): Promise<void> {
    const orm = await openDatabase(this.settings.dataDir);
    const projection = new Projection(orm, this.log.store);
    this.queries = new Queries(orm);
    const log = await this.resume(projection).catch(async (error: unknown) => {
      await orm.close();
      throw error;
    });
    this.following = this.keepUp(projection, log).finally(() => orm.close());
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.following;
  }

  /** The queries, once they show every commit up to a position. */
  async asOf(position: bigint): Promise<Queries> {
    const signal = AbortSignal.timeout(CATCH_UP_MS);
    while (this.position < position) {
      await once(this.advanced, 'advanced', { signal }).catch(() => {
        throw new Refusal(
          'unavailable',
          `the read model is catching up: it is at ${this.position} of ${position}`,
        );
      });
    }
    return this.queries;
  }

  /** Gives the log's identity. Rows from another log, or from beyond this one's end, would be wrong for ever. */
  private async resume(projection: Projection): Promise<string> {
    const [checkpoint, head] = await Promise.all([projection.checkpoint(), this.log.store.head()]);
    if (checkpoint && (checkpoint.log !== head.identity || checkpoint.position > head.position)) {
      throw new Refusal(
        'wrong_state',
        `the read model does not come from this log: if the log is the right one, delete ${this.settings.dataDir} to rebuild it`,
      );
    }
    this.position = checkpoint?.position ?? 0;
    return head.identity;
  }

  private async keepUp(projection: Projection, log: string): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        if (!this.healthy) await this.resume(projection);
        this.healthy = true;
        for await (const batch of follow(this.log.store, {}, this.position, signal)) {
          const position = batch.at(-1)?.position ?? this.position;
          await projection.apply(batch, { log, position });
          this.position = position;
          const awaited = this.advanced.emit('advanced');
          if (!awaited && batch.length < 500) await sleep(GATHER_MS);
        }
      } catch (err) {
        this.healthy = false;
        this.logger[isOutage(err) ? 'warn' : 'error'](
          { err, position: this.position },
          'the read model has halted',
        );
        await sleep(1_000);
      }
    }
  }
}
