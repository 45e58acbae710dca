import {
  AccessRole,
  type AccountService,
  type AuditService,
  type ChatService,
  type IssueService,
  type LogService,
  type NotificationService,
  type WorkspaceService,
} from '@cadre/contracts';
import { includesRole } from './token.js';

export type MethodName = keyof (typeof AccountService.method &
  typeof WorkspaceService.method &
  typeof ChatService.method &
  typeof IssueService.method &
  typeof LogService.method &
  typeof NotificationService.method &
  typeof AuditService.method);

/** A role in the request's workspace, or else a standing in the whole deployment. */
export type Requirement = AccessRole | 'anyone' | 'authenticated' | 'operator';

const { AUDITOR, VIEWER, CONTRIBUTOR, APPROVER, ADMIN } = AccessRole;

/** The least role for each method. A method with no line here does not compile. */
export const LEAST_ROLE: Readonly<Record<MethodName, Requirement>> = {
  getSignIn: 'anyone',
  signOut: 'authenticated',
  listWorkspaces: 'authenticated',

  getWorkspace: VIEWER,
  listSources: VIEWER,
  listSessions: VIEWER,
  getDiary: VIEWER,
  getUsage: VIEWER,
  getChat: VIEWER,
  getPlan: VIEWER,
  getIssue: VIEWER,
  listIssues: VIEWER,
  countIssues: VIEWER,
  listChats: VIEWER,
  listEvents: VIEWER,
  getInbox: VIEWER,
  watchEvents: VIEWER,
  watchOutput: VIEWER,
  readBlob: VIEWER,
  listFailedDeliveries: VIEWER,

  replay: VIEWER,
  replayBoard: VIEWER,
  findCommit: VIEWER,

  export: AUDITOR,
  signCheckpoint: AUDITOR,
  verify: AUDITOR,

  ask: CONTRIBUTOR,
  archiveChat: CONTRIBUTOR,
  createIssue: CONTRIBUTOR,
  startIssue: CONTRIBUTOR,
  cancelIssue: CONTRIBUTOR,
  retryIssue: CONTRIBUTOR,
  commentOnIssue: CONTRIBUTOR,
  dropBlocker: CONTRIBUTOR,

  acceptPlan: APPROVER,
  refusePlan: APPROVER,
  approveIssue: APPROVER,
  rejectIssue: APPROVER,
  undoIssue: APPROVER,

  applyConfig: ADMIN,
  setPaused: ADMIN,
  createToken: ADMIN,
  listTokens: ADMIN,
  revokeToken: ADMIN,
  removeApprover: ADMIN,
  erase: ADMIN,
  retryDelivery: ADMIN,
  dismissDelivery: ADMIN,
  sendTestNotice: ADMIN,

  createWorkspace: 'operator',
  updateWorkspace: 'operator',
  archiveWorkspace: 'operator',
  rebuildReadModel: 'operator',
  backup: 'operator',
};

/** What an archived workspace takes beside reads and audits: clearing up, and saying who may read. */
const CLEARS_UP: readonly MethodName[] = [
  'cancelIssue',
  'createToken',
  'listTokens',
  'revokeToken',
  'dismissDelivery',
  'erase',
];

export function mayCall(role: AccessRole, method: MethodName): boolean {
  const needed = LEAST_ROLE[method];
  return typeof needed === 'string' ? needed !== 'operator' : includesRole(role, needed);
}

export function outlastsArchiving(method: MethodName): boolean {
  return mayCall(AUDITOR, method) || CLEARS_UP.includes(method);
}
