import { isOutage } from '@cadre/bus';
import { messageOf, Refusal } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Endpoints, Logger, Settings } from '@cadre/platform';
import { Follower, openDatabase, Queries, rebuild, type Database } from '@cadre/read-model';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Gauge, Registry } from 'prom-client';

/** Runs the read model for as long as the service does, and lets a query wait until it is level. */
@Injectable()
export class ReadModel implements OnModuleInit, OnModuleDestroy {
  private readonly stopping = new AbortController();
  private database!: Database;
  private follower!: Follower;
  private following?: Promise<void>;
  private rebuilding?: Promise<number>;

  constructor(
    private readonly log: EventLog,
    private readonly settings: Settings,
    private readonly logger: Logger,
    private readonly endpoints: Endpoints,
    private readonly registry: Registry,
  ) {}

  async onModuleInit(): Promise<void> {
    const database = (this.database = await openDatabase(this.settings));
    const follower = await Follower.open(database, this.log.store).catch(async (error: unknown) => {
      await database.close();
      throw error;
    });
    this.follower = follower;
    this.endpoints.readyWhen('the read model', () => follower.trouble === undefined);
    this.gauge('position', 'The last log position in the read model.', () => follower.position);
    this.gauge('writer', '1 on the replica that writes.', () => Number(follower.isWriter));
    this.following = follower
      .run(this.stopping.signal, (err) => {
        const level = isOutage(err) ? 'warn' : 'error';
        this.logger[level]({ err, position: follower.position }, 'the read model has halted');
      })
      .finally(() => database.close());
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.following;
  }

  /** Runs a query once the rows show every commit up to a position. */
  async ask<Answer>(after: bigint, query: (queries: Queries) => Promise<Answer>): Promise<Answer> {
    await this.follower.reach(Number(after));
    return query(new Queries(this.database)).catch((err: unknown) => {
      if (err instanceof Refusal) throw err;
      this.logger.warn({ err }, 'a query failed');
      // As an outage, so that a service that asks waits for the database and parks nothing.
      throw new Refusal('unavailable', `the read model cannot be read: ${messageOf(err)}`);
    });
  }

  /** A request that comes during a rebuild waits for that one. */
  rebuild(): Promise<number> {
    return (this.rebuilding ??= rebuild(
      this.database,
      this.log.store,
      this.stopping.signal,
    ).finally(() => (this.rebuilding = undefined)));
  }

  private gauge(name: string, help: string, value: () => number): void {
    const gauge: Gauge = new Gauge({
      name: `cadre_read_model_${name}`,
      help,
      registers: [this.registry],
      collect: () => gauge.set(value()),
    });
  }
}
