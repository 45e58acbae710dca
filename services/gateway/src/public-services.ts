import type { DescService } from '@bufbuild/protobuf';
import {
  AccountService,
  AuditService,
  ChatService,
  IssueService,
  LogService,
  NotificationService,
  WorkspaceService,
} from '@cadre/contracts';
import type { Type } from '@nestjs/common';
import { AccountApi } from './api/account-api.js';
import { AuditApi } from './api/audit-api.js';
import { ChatApi } from './api/chat-api.js';
import { IssueApi } from './api/issue-api.js';
import { LogApi } from './api/log-api.js';
import { NotificationApi } from './api/notification-api.js';
import { WorkspaceApi } from './api/workspace-api.js';

/** Each service of the public API, with the class that answers it. */
export const PUBLIC_SERVICES = new Map<DescService, Type>([
  [WorkspaceService, WorkspaceApi],
  [ChatService, ChatApi],
  [IssueService, IssueApi],
  [LogService, LogApi],
  [AuditService, AuditApi],
  [NotificationService, NotificationApi],
  [AccountService, AccountApi],
]);
