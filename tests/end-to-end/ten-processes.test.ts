import { join } from 'node:path';
import { SERVICE_NAMES } from '@cadre/domain';
import { startNatsServer } from '@cadre/nats-server';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ADMIN_TOKEN, serve, type Served } from '../support/processes.js';
import { plans, script } from '../support/scripts.js';
import { PATIENTLY, standing, TestWorkspace } from '../support/workspace.js';

const workspace = new TestWorkspace();
const api = workspace.repository('shop-api', {
  'package.json': '{"dependencies":{"express":"5"}}',
});
const web = workspace.repository(
  'shop-web',
  { 'package.json': '{"dependencies":{"next":"15"}}' },
  { branch: 'trunk' },
);
let nats: Awaited<ReturnType<typeof startNatsServer>>;
let services: Served[] = [];

beforeAll(async () => {
  nats = await startNatsServer({ dir: join(workspace.root, 'nats') });
  services = await Promise.all(
    SERVICE_NAMES.map((name) => serve(name, join(workspace.root, name), nats)),
  );
  Object.assign(workspace.env, {
    CADRE_URL: services.find(({ name }) => name === 'gateway')!.grpc,
    CADRE_TOKEN: ADMIN_TOKEN,
  });
  workspace.configure(
    {
      approvers: ['owner'],
      sources: {
        'shop-api': { repo: api.path, check: 'test -f package.json' },
        'shop-web': { repo: web.path, approvers: [] },
      },
    },
    { ceo: 'ceo', reviewer: 'code-reviewer', backend: 'backend', frontend: 'frontend' },
  );
  await workspace.json('apply');
});

afterAll(async () => {
  await Promise.all(services.map((service) => service.stop()));
  await nats.stop();
  workspace.remove();
});

test('an epic over two sources goes through a fix round and an approval to two commits and one report', async () => {
  const endpoint = script({
    execute: ({ run, read, write }) =>
      write(
        'price.js',
        run.feedback.length > 0
          ? read('price.js').replace('TODO', '42')
          : 'export const price = TODO;\n',
      ),
    review: ({ run }) =>
      run.diff?.includes('TODO') ? { verdict: 'request_changes', summary: 'Give it a value.' } : {},
  });
  const page = script({
    execute: ({ prompt, write }) =>
      write(
        'page.txt',
        prompt.includes('+export const price = 42;') ? 'saw the endpoint\n' : 'saw nothing\n',
      ),
  });
  const request = plans(
    { key: 'api', title: 'Serve the price', source: 'shop-api', body: endpoint },
    { key: 'web', title: 'Show the price', source: 'shop-web', body: page, blocked_by: ['api'] },
  );

  const asked = await workspace.run(['ask', request, '--wait', '--json']);
  expect(asked.exitCode, asked.stderr).toBe(3);
  const { chat } = JSON.parse(asked.stdout);
  const [epic, first, second] = await workspace.json('issue', 'list');
  expect(epic.children).toEqual([first.id, second.id]);
  expect([first.assignee, standing(first), second.assignee, standing(second)]).toEqual([
    'backend',
    'in_review approval',
    'frontend',
    'todo dependency',
  ]);
  expect(first.runs.map((run: { kind: string }) => run.kind)).toEqual([
    'execute',
    'review',
    'execute',
    'review',
  ]);
  expect(api.git('rev-list', '--count', 'main')).toBe('1');

  await workspace.json('approve', first.id, '--digest', first.change.digest);
  expect(standing(await workspace.settled(epic.id))).toBe('done');

  expect(api.read('price.js')).toBe('export const price = 42;\n');
  expect(web.read('page.txt')).toBe('saw the endpoint\n');
  expect([api.git('rev-list', '--count', 'main'), web.git('rev-list', '--count', 'trunk')]).toEqual(
    ['2', '2'],
  );
  expect(api.git('log', '-1', '--format=%s%n%(trailers)').trim().split('\n')).toEqual([
    'Serve the price',
    `Issue: ${first.id}`,
    'Agent: backend',
    `Parent: ceo@${chat}`,
    'Reviewed-by: reviewer',
    'Approved-by: owner',
  ]);

  await expect.poll(() => workspace.messages(chat, 'report'), PATIENTLY).toHaveLength(1);
  const { messages } = await workspace.json('chat', 'show', chat);
  expect(messages.map((message: { kind: string }) => message.kind)).toEqual([
    'request',
    'reply',
    'notice',
    'notice',
    'notice',
    'notice',
    'notice',
    'report',
  ]);
  expect(messages.at(-1).text).toContain(api.head().slice(0, 10));
  expect(messages.at(-1).text).toContain(web.head().slice(0, 10));
});

test('every service serves health and metrics, and has logged no error', async () => {
  for (const { name, url, logs } of services) {
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
    expect((await fetch(`${url}/readyz`)).status).toBe(200);
    expect(await (await fetch(`${url}/metrics`)).text()).toContain(
      `process_resident_memory_bytes{service="${name}"}`,
    );
    expect(logs.filter(({ level, service }) => level === 'error' || service !== name)).toEqual([]);
  }
});
