import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { MessageKind } from '@cadre/contracts';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, runsOf } from '../support/client.js';
import { isRunning } from '../support/processes.js';
import { plans, script, writes, writesAfter } from '../support/scripts.js';
import { TestWorkspace, type Server } from '../support/workspace.js';

const workspace = new TestWorkspace();
const app = workspace.repository('app');
const remote = workspace.repository('seed').clone(join(workspace.root, 'remote.git'), '--bare');
const settings = {
  runs: { max_attempts: 1 },
  sources: { app: { repo: app.path }, remote: { repo: `file://${remote.path}` } },
};
let server: Server;

beforeAll(async () => {
  workspace.configure(settings);
  server = await workspace.up();
});

afterAll(async () => {
  workspace.signal('push');
  await server.stop();
  workspace.remove();
});

function hasRun(id: string, run: string) {
  return eventually(async () => expect(runsOf(await server.api.show(id))).toContain(run));
}

test('after a SIGKILL it carries on from a run, a review, a plan half made and a push not yet recorded', async () => {
  const marker = `sleep 600.${process.pid}`;
  const execution = script({
    data: marker,
    execute: ({ data, signalled, sh, write }) =>
      signalled('restarted') ? write('run.txt', 'ran\n') : void sh(data),
  });
  const review = script({
    execute: ({ write }) => write('review.txt', 'reviewed\n'),
    review: ({ until }) => until('restarted'),
  });
  const planning = script({
    plan: async ({ signalled, until }) => {
      const wording = signalled('restarted') ? 'Second' : 'First';
      await until('restarted');
      const issues = [1, 2].map((key) => ({ key, title: `${wording} ${key}`, ready: false }));
      return { plan: { title: wording, issues } };
    },
  });
  // The branch has moved by the time this hook runs, and the push does not return until it ends.
  remote.hook('post-receive', `until [ -e ${workspace.signals}/push ]; do sleep 0.1; done`);

  const { chat, plan } = await server.api.chats.ask({ text: planning });
  const running = await server.api.create('Run', execution, { writePaths: ['run.txt'] });
  const pushed = await server.api.create('Push', writes({ 'a.txt': 'a\n' }), { source: 'remote' });
  await eventually(() => expect(isRunning(marker)).toBe(true));
  await eventually(() => expect(remote.git('rev-list', '--count', 'main')).toBe('2'));
  await hasRun(plan, 'plan ceo live');
  const reviewed = await server.api.create('Review', review, { writePaths: ['review.txt'] });
  await server.api.until(reviewed, 'in_review review');
  await server.api.until(pushed, 'in_review landing');

  await server.stop('SIGKILL');
  await eventually(() => expect(isRunning(marker)).toBe(false));
  workspace.signal('restarted');
  workspace.signal('push');
  server = await workspace.up();

  expect(runsOf(await server.api.until(running, 'done'))).toEqual([
    'execute dev interrupted',
    'execute dev done',
    'review reviewer done',
  ]);
  const afterReview = runsOf(await server.api.until(reviewed, 'done'));
  expect(afterReview.filter((run) => !run.endsWith('interrupted'))).toEqual([
    'execute dev done',
    'review reviewer done',
  ]);
  expect(app.git('log', '--format=%s').split('\n').sort()).toEqual([
    'First commit',
    'Review',
    'Run',
  ]);

  expect((await server.api.until(pushed, 'done')).commit).toBe(remote.head());
  expect(remote.git('rev-list', '--count', 'main')).toBe('2');

  await server.api.told(chat, MessageKind.NOTICE, 'Only people can move');
  const { issues } = await server.api.issues.listIssues({ parent: plan });
  expect(issues.map(({ title }) => title)).toEqual(['Second 1', 'Second 2']);
}, 240_000);

test('a SIGTERM during a run uses up no attempt, and an idempotency key outlasts it', async () => {
  const create = () =>
    workspace.create('Stop', writesAfter('stopped', { 'stop.txt': '' }), '--idempotency-key', 'k');
  const id = await create();
  await hasRun(id, 'execute dev live');

  expect((await server.stop()).exitCode).toBe(0);
  workspace.signal('stopped');
  server = await workspace.up();

  expect(await create()).toBe(id);
  expect(runsOf(await server.api.until(id, 'done'))).toEqual([
    'execute dev interrupted',
    'execute dev done',
    'review reviewer done',
  ]);
});

test('failed starts each give one line and lose nothing, and a deleted read model is rebuilt in silence', async () => {
  const { chat } = await server.api.plan(
    plans(
      { key: 1, title: 'One', body: writes({ 'one.txt': '' }) },
      { key: 2, title: 'Two', body: writes({ 'two.txt': '' }), blocked_by: [1] },
    ),
  );
  await server.api.told(chat, MessageKind.REPORT);
  await eventually(async () =>
    expect(await server.api.messages(chat, MessageKind.NOTICE)).toHaveLength(2),
  );
  const state = async () => ({
    issues: await server.api.issues.listIssues({}),
    inbox: await server.api.issues.getInbox({}),
    chat: await server.api.chats.getChat({ id: chat }),
    config: (await server.api.workspaces.getWorkspace({})).configVersion,
  });
  const before = await state();
  await server.stop();

  const failsWith = async (line: RegExp, ...flags: string[]) => {
    const { exitCode, stdout, stderr } = await workspace.run(['up', '--port', '0', ...flags]);
    expect(stderr.split('\n')).toEqual([expect.stringMatching(line)]);
    expect([exitCode, stdout]).toEqual([2, '']);
  };
  const file = join(workspace.dir, 'cadre.yaml');
  writeFileSync(file, `autonomi: low\n${readFileSync(file, 'utf8')}`);
  await failsWith(/cadre\.yaml:1.*autonomi.*autonomy/);

  workspace.configure({ sources: { app: { repo: join(workspace.root, 'gone') } } });
  await failsWith(/app.*gone does not exist/);

  workspace.configure(settings);
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  const { port } = squatter.address() as AddressInfo;
  await failsWith(new RegExp(`port ${port} is taken`), '--port', String(port));
  squatter.close();

  rmSync(join(workspace.dir, '.cadre/projector'), { recursive: true });
  server = await workspace.up();
  // Once a new issue is through, every service has passed all that came before it.
  const later = await server.api.create('Later', writes({ 'later.txt': '' }));
  await server.api.until(later, 'done');
  const after = await state();
  expect(after.issues.issues.pop()?.id).toBe(later);
  expect(after).toEqual(before);
}, 240_000);
