import { RunsModule } from '@cadre/agents';
import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { Orchestration } from './orchestration.js';
import { PlannerHandlers } from './planner-handlers.js';
import { SteeringTools } from './steering-tools.js';

@Module({
  imports: [RunsModule],
  controllers: [PlannerHandlers],
  providers: [Orchestration, SteeringTools],
})
class PlannerModule {}

export const service: ServiceDefinition = { name: 'planner', module: PlannerModule };
