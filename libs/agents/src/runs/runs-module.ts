import { Mirrors } from '@cadre/git';
import { mirrorsProvider, sandboxProvider } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { RunMetrics } from './run-metrics.js';
import { RunSupervisor } from './run-supervisor.js';

/** For a service whose work is members' runs. */
@Module({
  providers: [RunSupervisor, RunMetrics, mirrorsProvider, sandboxProvider],
  exports: [RunSupervisor, Mirrors],
})
export class RunsModule {}
