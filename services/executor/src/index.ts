import { RunsModule } from '@cadre/agents';
import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { Executions } from './executions.js';
import { ExecutorHandlers } from './executor-handlers.js';
import { Post } from './post.js';
import { Turns } from './turns.js';

@Module({
  imports: [RunsModule],
  controllers: [ExecutorHandlers],
  providers: [Executions, Turns, Post],
})
class ExecutorModule {}

export const service: ServiceDefinition = { name: 'executor', module: ExecutorModule };
