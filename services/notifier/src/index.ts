import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { ChatNotices } from './chat-notices.js';

@Module({ controllers: [ChatNotices] })
class NotifierModule {}

export const service: ServiceDefinition = { name: 'notifier', module: NotifierModule };
