import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { LogMetrics } from './log-metrics.js';
import { Notary } from './notary.js';
import { ReadModel } from './read-model.js';
import { ReadModelQueries } from './read-model-queries.js';

@Module({ controllers: [Notary, ReadModelQueries], providers: [ReadModel, LogMetrics] })
class ProjectorModule {}

export const service: ServiceDefinition = { name: 'projector', module: ProjectorModule };
