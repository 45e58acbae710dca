import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { ApproverGate } from './approver-gate.js';

@Module({ controllers: [ApproverGate] })
class ApprovalModule {}

export const service: ServiceDefinition = { name: 'approval', module: ApprovalModule };
