import {
  AccessRole,
  type ChatService,
  type IssueService,
  type LogService,
  type WorkspaceService,
} from '@cadre/contracts';

type MethodName = keyof (typeof WorkspaceService.method &
  typeof ChatService.method &
  typeof IssueService.method &
  typeof LogService.method);

const { VIEWER, CONTRIBUTOR, APPROVER, ADMIN } = AccessRole;

/** The least role for each method. A method with no line here does not compile. */
export const LEAST_ROLE: Readonly<Record<string, AccessRole>> = {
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
} satisfies Record<MethodName, AccessRole>;
