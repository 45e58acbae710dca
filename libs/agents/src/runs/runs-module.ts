import { Mirrors } from '@cadre/git';
import { mirrorsProvider, sandboxProvider } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { BoardTools } from '../tools/board-tools.js';
import { Budgets } from './budgets.js';
import { RunMetrics } from './run-metrics.js';
import { RunSupervisor } from './run-supervisor.js';
import { Runner } from './runner.js';

/** For a service whose work is members' runs. */
@Module({
  providers: [
    RunSupervisor,
    Runner,
    Budgets,
    BoardTools,
    RunMetrics,
    mirrorsProvider,
    sandboxProvider,
  ],
  exports: [RunSupervisor, BoardTools, Mirrors],
})
export class RunsModule {}
