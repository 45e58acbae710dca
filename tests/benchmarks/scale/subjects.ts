import { createHash, randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { AccessRole, AccountService } from '@cadre/contracts';
import { stringify } from 'yaml';
import { eventually } from '../../support/client.js';
import type { startHttpReceiver } from '../../support/receivers.js';
import type { Server, TestWorkspace } from '../../support/workspace.js';
import { ISSUES_A_REQUEST } from './history.js';
import { send } from './send.js';

export type Subjects = ReturnType<typeof subjectsIn>;

/**
 * Things for a call or a command to act on, under the names of a request's fields. Each is another
 * every time, so that no round finds its work done or its answer remembered.
 */
export function subjectsIn({ root }: TestWorkspace, server: Server, issues: number) {
  const { api } = server;
  const turns = { issue: 0, request: 0, plan: 0, name: 0 };
  // A prime step visits all of them, from end to end of the log.
  const scattered = (turn: number, count: number) => (turn * 7_919) % count;
  const name = () => `new-${turns.name++}`;

  const file = async (draft: Parameters<typeof api.create>[2]) => ({
    id: await api.create('Write a part', '', { writePaths: [`${name()}/`], ...draft }),
  });
  const backlog = () => file({ backlog: true });
  const gated = async () => {
    const { id, change } = await api.atGate((await file({})).id);
    return { id, digest: change!.digest };
  };
  const emptyFolder = () => ({
    folder: mkdtempSync(join(root, 'folder-')),
    repo: join(root, 'app'),
  });
  const inState = (paused: boolean) => () => api.workspaces.setPaused({ paused }).then(() => ({}));

  return {
    nothing: () => ({}),
    landed: () => {
      const id = `i-${scattered(turns.issue++, issues)}`;
      return { id, commit: createHash('sha256').update(id).digest('hex').slice(0, 40) };
    },
    backlog,
    gated,
    withApprover: async () => ({
      ...(await file({ backlog: true, approvers: ['dana'] })),
      approver: 'dana',
    }),
    blocked: async () => {
      const { id: blocker } = await backlog();
      return { ...(await file({ backlog: true, blockedBy: [blocker] })), blocker };
    },
    cancelled: async () => ({ id: (await api.issues.cancelIssue(await backlog())).issue!.id }),
    transcript: async () => ({
      hash: (await api.show((await gated()).id)).runs[0]!.record!.transcriptBlob,
    }),
    chat: () => ({ id: `c-${scattered(turns.request++, issues / ISSUES_A_REQUEST)}` }),
    waitingPlan: () => ({ id: `e-waiting-${turns.plan++}` }),
    present: async () => ({ position: (await api.log.listEvents({ pageSize: 1 })).lastPosition }),
    config: async () => ({ config: (await api.workspaces.getWorkspace({})).config }),
    running: inState(false),
    paused: inState(true),
    token: async () => ({
      id: (await api.workspaces.createToken({ user: 'dana', role: AccessRole.VIEWER })).id,
    }),
    failedDelivery: async () => {
      const { id: issue } = await backlog();
      await api.issues.commentOnIssue({ id: issue, text: '@dana, have a look' });
      return eventually(async () => {
        const { deliveries } = await api.notifications.listFailedDeliveries({ pageSize: 1 });
        if (deliveries[0]?.issue !== issue) throw new Error(`no notice of ${issue} has failed`);
        return { id: deliveries[0].id };
      });
    },
    newWorkspace: () => ({ workspace: name() }),
    idleWorkspace: async () => {
      const request = { workspace: name(), grants: { hosts: ['example.com'] } };
      await send(server, AccountService.method.createWorkspace, request);
      return { workspace: request.workspace };
    },
    emptyFolder,
    backupFile: () => ({ ...emptyFolder(), file: join(root, 'backup') }),
  };
}

/** A sink that takes what it is sent, and one that fails every mention. No lifecycle reaches either. */
export function addSinks(
  { dir, env }: TestWorkspace,
  { url, answers }: Awaited<ReturnType<typeof startHttpReceiver>>,
) {
  answers.set('/broken', (response) => response.writeHead(500).end());
  env.HOOK_SECRET = `whsec_${randomBytes(32).toString('base64')}`;
  const sink = (name: string, kind: string) => ({
    ...{ type: 'webhook', name, url: `${url}/${name}`, secret_env: 'HOOK_SECRET' },
    ...{ kinds: [kind], max_attempts: 1 },
  });
  const notify = [sink('working', 'reminder'), sink('broken', 'mention')];
  appendFileSync(join(dir, 'cadre.yaml'), stringify({ notify }));
}
