import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { ApiServer } from './api-server.js';
import { AuditApi } from './api/audit-api.js';
import { ChatApi } from './api/chat-api.js';
import { IssueApi } from './api/issue-api.js';
import { LogApi } from './api/log-api.js';
import { WorkspaceApi } from './api/workspace-api.js';
import { Authenticator } from './authenticator.js';
import { Board } from './board.js';

@Module({
  providers: [ApiServer, Authenticator, Board, WorkspaceApi, ChatApi, IssueApi, LogApi, AuditApi],
})
class GatewayModule {}

export const service: ServiceDefinition = { name: 'gateway', module: GatewayModule };
