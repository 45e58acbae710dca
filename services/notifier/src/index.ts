import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { ChatNotices } from './chat-notices.js';
import { SinkDeliveries } from './sink-deliveries.js';

@Module({ controllers: [ChatNotices, SinkDeliveries] })
class NotifierModule {}

export const service: ServiceDefinition = { name: 'notifier', module: NotifierModule };
