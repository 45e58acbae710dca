import {
  AccessRole,
  type AuditService,
  type ChatService,
  type IssueService,
  type LogService,
  type WorkspaceService,
} from '@cadre/contracts';

type MethodName = keyof (typeof WorkspaceService.method &
  typeof ChatService.method &
  typeof IssueService.method &
  typeof LogService.method &
  typeof AuditService.method);

/** The bearer of `CADRE_ADMIN_TOKEN`, for what reaches beyond one workspace. */
export const OPERATOR = 'operator';

const { AUDITOR, VIEWER, CONTRIBUTOR, APPROVER, ADMIN } = AccessRole;

/** The least role for each method. A method with no line here does not compile. */
export const LEAST_ROLE: Readonly<Record<string, AccessRole | typeof OPERATOR>> = {
  getWorkspace: VIEWER,
  listSources: VIEWER,
  listSessions: VIEWER,
  getDiary: VIEWER,
  getUsage: VIEWER,
  getChat: VIEWER,
  getPlan: VIEWER,
  getIssue: VIEWER,
  listIssues: VIEWER,
  getInbox: VIEWER,
  watchEvents: VIEWER,
  watchOutput: VIEWER,
  readBlob: VIEWER,

  replay: VIEWER,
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
  revokeToken: ADMIN,
  removeApprover: ADMIN,
  erase: ADMIN,

  rebuildReadModel: OPERATOR,
  backup: OPERATOR,
} satisfies Record<MethodName, AccessRole | typeof OPERATOR>;
