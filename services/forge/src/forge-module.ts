import { Module } from '@nestjs/common';
import { ForgeMetrics } from './forge-metrics.js';
import { ForgeWorker } from './forge-worker.js';

@Module({ providers: [ForgeMetrics, ForgeWorker] })
export class ForgeModule {}
