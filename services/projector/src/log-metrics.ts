import { EventLog } from '@cadre/event-log';
import { gaugeWhenScraped, reportWhenScraped } from '@cadre/platform';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Registry } from 'prom-client';
import { FIGURE_REPORTS } from './figure-reports.js';
import { ReadModel } from './read-model.js';

@Injectable()
export class LogMetrics implements OnApplicationBootstrap {
  constructor(
    private readonly log: EventLog,
    private readonly readModel: ReadModel,
    private readonly registry: Registry,
  ) {}

  onApplicationBootstrap(): void {
    const head = async (): Promise<number> => (await this.log.store.head()).position;
    gaugeWhenScraped(
      this.registry,
      { name: 'cadre_log_position', help: 'The position of the last commit in the log.' },
      head,
    );
    // Only level rows are reported: totals that climbed back from zero would look like new work.
    reportWhenScraped(
      this.registry,
      async () => this.readModel.ask(BigInt(await head()), (rows) => rows.figures()),
      FIGURE_REPORTS,
    );
  }
}
