import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import type { ServiceName } from '@cadre/domain';
import { startNatsServer } from '@cadre/nats-server';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { TestClient } from '../support/client.js';
import { ADMIN_TOKEN, serve, type Served } from '../support/processes.js';
import { startHttpReceiver } from '../support/receivers.js';
import { PATIENTLY, TestWorkspace } from '../support/workspace.js';

const workspace = new TestWorkspace();
const http = await startHttpReceiver();
const services: Served[] = [];
const variables = {
  HOOK_SECRET: `whsec_${randomBytes(32).toString('base64')}`,
  CADRE_PUBLIC_URL: 'https://cadre.example.com/',
  no_proxy: '*',
};
let nats: Awaited<ReturnType<typeof startNatsServer>>;
let api: TestClient;
let notifier: Served;

async function start(name: ServiceName, folder: string = name) {
  const service = await serve(name, join(workspace.root, folder), nats, variables);
  services.push(service);
  return service;
}

beforeAll(async () => {
  nats = await startNatsServer({ dir: join(workspace.root, 'nats') });
  const [{ grpc }, first] = await Promise.all([
    start('gateway'),
    start('notifier'),
    start('router'),
    start('projector'),
  ]);
  notifier = first;
  api = new TestClient(grpc, ADMIN_TOKEN, 'test');
  Object.assign(workspace.env, { CADRE_URL: grpc, CADRE_TOKEN: ADMIN_TOKEN });
  const webhook = (name: string, timeout: string) => ({
    ...{ type: 'webhook', name, labels: [name], timeout },
    ...{ url: `${http.url}/${name}`, secret_env: 'HOOK_SECRET' },
  });
  workspace.configure({
    sources: { app: { repo: workspace.repository('app').path } },
    notify: [webhook('cut', '3s'), webhook('slow', '30s')],
  });
  await workspace.json('apply');
});

afterAll(async () => {
  await Promise.all(services.map((service) => service.stop('SIGKILL')));
  await nats.stop();
  http.stop();
  workspace.remove();
});

const shelve = (label: string) => api.create('Later', '', { backlog: true, labels: [label] });

async function delivered(...notifiers: Served[]) {
  const pages = await Promise.all(
    notifiers.map(async ({ url }) => (await fetch(`${url}/metrics`)).text()),
  );
  const series = /^cadre_deliveries_total\{type="webhook",outcome="delivered".*\} (\d+)$/m;
  return pages.reduce((sum, page) => sum + Number(series.exec(page)?.[1]), 0);
}

test('replicas send what a killed notifier left open, and otherwise each notice once', async () => {
  const killed = new Promise((resolve) =>
    http.answers.set('/cut', () => resolve(notifier.stop('SIGKILL'))),
  );
  const cut = await shelve('cut');
  await killed;
  http.answers.delete('/cut');

  // These arise while no notifier runs.
  const ids = await Promise.all(Array.from({ length: 5 }, () => shelve('slow')));
  const held: ServerResponse[] = [];
  http.answers.set('/slow', (response) => held.push(response));
  const replicas = await Promise.all(['one', 'two'].map((folder) => start('notifier', folder)));

  // By the time that the lost attempt is made again, both replicas have swept the held notices.
  await expect.poll(() => delivered(...replicas), PATIENTLY).toBe(1);
  await expect.poll(() => held, PATIENTLY).toHaveLength(2);
  const [lost, again] = http.at('/cut');
  expect([again?.headers['webhook-id'], again?.body]).toEqual([
    lost?.headers['webhook-id'],
    lost?.body,
  ]);
  expect(again?.body).toContain(`"url":"https://cadre.example.com/w/test/issues/${cut}"`);

  http.answers.delete('/slow');
  for (const response of held) response.end();
  await expect.poll(() => delivered(...replicas), PATIENTLY).toBe(6);
  expect(ids.map((id) => http.at('/slow', id).length)).toEqual([1, 1, 1, 1, 1]);
});
