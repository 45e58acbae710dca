import { RunsModule } from '@cadre/agents';
import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { ReviewerHandlers } from './reviewer-handlers.js';
import { Reviews } from './reviews.js';

@Module({ imports: [RunsModule], controllers: [ReviewerHandlers], providers: [Reviews] })
class ReviewerModule {}

export const service: ServiceDefinition = { name: 'reviewer', module: ReviewerModule };
