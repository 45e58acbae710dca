import type { DescMethod, MessageInitShape } from '@bufbuild/protobuf';
import {
  AccessRole,
  AccountService,
  AuditService,
  ChatService,
  Health,
  IssueService,
  LogService,
  NotificationService,
  ServerReflection,
  Status,
  WorkspaceService,
} from '@cadre/contracts';
import type { Row } from './row.js';
import { send } from './send.js';
import type { Subjects } from './subjects.js';

const { method: accounts } = AccountService;
const { method: audit } = AuditService;
const { method: chats } = ChatService;
const { method: issues } = IssueService;
const { method: log } = LogService;
const { method: notices } = NotificationService;
const { method: workspaces } = WorkspaceService;

/** A row's name begins with its method's. Those that read come first, while nothing else goes on. */
export const CALLS: Row[] = [
  // Enough that the first reads from each block of the log do not decide the median.
  { ...call(issues.getIssue, 'landed', {}, 'an issue page'), rounds: 500 },
  {
    ...call(issues.listIssues, 'nothing', { statuses: [Status.DONE], light: true }, 'a board page'),
    rounds: 100,
  },
  call(issues.listIssues, 'nothing', { text: 'no such words', light: true }, 'a search'),
  call(issues.listIssues, 'nothing', { assignee: 'reviewer', light: true }, "a member's"),
  { ...call(issues.countIssues, 'nothing', {}, 'board counts'), rounds: 100 },
  call(issues.countIssues, 'nothing', { text: 'i-77' }, 'a search'),
  call(issues.getInbox),
  call(chats.listChats),
  call(chats.getChat, 'chat'),
  call(chats.getPlan, 'waitingPlan'),
  call(log.listEvents, 'nothing', {}, 'the timeline'),
  call(log.listEvents, 'landed', {}, "an issue's"),
  call(log.watchEvents),
  call(audit.replay, 'landed'),
  call(audit.replayBoard, 'present'),
  call(audit.findCommit, 'landed'),
  call(audit.signCheckpoint),
  call(audit.export),
  call(audit.backup),
  call(workspaces.getWorkspace),
  call(workspaces.listSources),
  call(workspaces.listSessions),
  call(workspaces.getDiary),
  call(workspaces.getUsage, 'nothing', { mostEpics: 20 }),
  call(workspaces.listTokens),
  call(notices.listFailedDeliveries),
  call(accounts.getSignIn),
  call(accounts.listWorkspaces),
  call(Health.method.check),
  call(ServerReflection.method.serverReflectionInfo, 'nothing', {
    messageRequest: { case: 'listServices', value: '' },
  }),

  call(log.readBlob, 'transcript'),
  {
    name: "WatchOutput, from filing an issue to its agent's output",
    rounds: 9,
    prepare: async (scene) => () =>
      Promise.all([
        send(scene.server, log.watchOutput, {}),
        scene.server.api.create('Say something', '', { writePaths: [`${performance.now()}/`] }),
      ]),
  },
  call(issues.createIssue, 'nothing', { draft: { title: 'Later', backlog: true } }),
  call(issues.commentOnIssue, 'backlog', { text: 'Mind the rounding.' }),
  call(issues.dropBlocker, 'blocked'),
  call(issues.removeApprover, 'withApprover'),
  call(issues.cancelIssue, 'backlog'),
  call(issues.startIssue, 'backlog'),
  call(issues.retryIssue, 'cancelled'),
  call(issues.approveIssue, 'gated'),
  call(issues.rejectIssue, 'gated', { reason: 'Not so.' }),
  call(issues.undoIssue, 'gated'),
  call(chats.ask, 'nothing', { text: 'What is left?' }),
  call(chats.archiveChat, 'chat'),
  call(chats.acceptPlan, 'waitingPlan'),
  call(chats.refusePlan, 'waitingPlan'),
  call(audit.erase, 'landed'),
  call(notices.sendTestNotice, 'nothing', { sink: 'working' }),
  call(notices.retryDelivery, 'failedDelivery'),
  call(notices.dismissDelivery, 'failedDelivery'),
  call(workspaces.applyConfig, 'config'),
  call(workspaces.setPaused, 'paused', { paused: false }),
  call(workspaces.createToken, 'nothing', { user: 'dana', role: AccessRole.VIEWER }),
  call(workspaces.revokeToken, 'token'),
  call(accounts.createWorkspace, 'newWorkspace'),
  call(accounts.updateWorkspace, 'idleWorkspace', { maxRuns: 2 }),
  call(accounts.archiveWorkspace, 'idleWorkspace'),
  call(accounts.signOut, 'nothing', {}, 'with no browser session'),
];

export const UNTIMED_CALLS = {
  Verify: 'it is all that `cadre audit verify` does',
  RebuildReadModel: 'it is all that `cadre audit rebuild` does',
};

function call<Method extends DescMethod>(
  method: Method,
  subject: keyof Subjects = 'nothing',
  fields?: MessageInitShape<Method['input']>,
  remark?: string,
): Row {
  const until = method.methodKind !== 'unary' && 'to the first message';
  return {
    name: [method.name, remark, until].filter(Boolean).join(', '),
    rounds: 9,
    async prepare({ server, subjects }) {
      const request = { ...(await subjects[subject]()), ...fields };
      return () => send(server, method, request);
    },
  };
}
