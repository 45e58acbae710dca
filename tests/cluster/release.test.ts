import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ForgeQueue } from '@cadre/agents';
import { BlobStore, LOG_STREAM, openParked, requireStreams } from '@cadre/bus';
import { SERVICE_NAMES, type ServiceName } from '@cadre/domain';
import { KeyValueSnapshots } from '@cadre/event-log';
import { startKubelet, startKubernetes, TestPostgres, type TestKubelet } from '@cadre/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { plans, writes } from '../support/scripts.js';
import { CADRE, PATIENTLY, standing, TestWorkspace } from '../support/workspace.js';
import { install, render, secretValue } from './chart.js';
import { LocalRelease } from './local-release.js';

const AGENT = resolve(import.meta.dirname, '../fixtures/agent.mjs');
const workspace = new TestWorkspace();
const shop = workspace.repository('shop', { 'README.md': 'A shop.\n' });
const undo: (() => unknown)[] = [() => workspace.remove()];
let kubelet: TestKubelet;
let release: LocalRelease;

const card = (role: string) => `---\nrole: ${role}\nruntime: script\n---\n`;
const values = {
  admin: { user: 'owner' },
  forge: { gpu: { enabled: false } },
  postgresql: { existingSecret: 'database' },
  workspaces: {
    test: {
      config: {
        approvers: ['owner'],
        sources: { shop: { repo: shop.path, check: 'test -f price.js' } },
        runtimes: { script: { type: 'command', command: [process.execPath, AGENT] } },
      },
      team: { ceo: card('ceo'), reviewer: card('code-reviewer'), dev: card('engineer') },
    },
  },
};

beforeAll(async () => {
  const kubernetes = await startKubernetes();
  undo.push(() => kubernetes[Symbol.asyncDispose]());
  const postgres = await TestPostgres.start();
  undo.push(() => postgres.stop());
  const database = new URL(postgres.newDatabase());
  postgres.sql(database.href, 'create database cadre');

  await kubernetes.createNamespace('cadre');
  const password = `--from-literal=password=${database.password}`;
  await kubernetes.kubectl(['create', 'secret', 'generic', 'database', '-n', 'cadre', password]);
  const { objects } = await install(kubernetes, 'cadre', values);
  const { kubeconfig } = kubernetes;
  kubelet = await startKubelet({
    kubeconfig,
    namespace: 'cadre-runs',
    build: dirname(CADRE),
  });
  undo.push(() => kubelet.stop());

  release = new LocalRelease(objects, workspace.root);
  undo.push(() => release.stop());
  await release.place('cadre-postgresql', 5432, Number(database.port));
  await release.startNats();
  await release.migrate();
  await release.startServices(kubernetes);
  await release.runJob('apply');

  mkdirSync(workspace.dir);
  Object.assign(workspace.env, {
    CADRE_URL: release.logs('gateway').find(({ msg }) => msg === 'ready')!.grpc,
    CADRE_TOKEN: secretValue(objects, 'cadre-admin', 'token'),
    CADRE_WORKSPACE: 'test',
  });
}, 240_000);

afterAll(async () => {
  for (const step of undo.reverse()) await step();
});

test('a request is planned, done, reviewed, approved and landed, with its runs in Jobs', async () => {
  const body = writes({ 'price.js': 'export const price = 42;\n' });
  const request = plans({ key: 'price', title: 'Set the price', source: 'shop', body });
  const { chat } = await workspace.json('ask', request, '--wait');
  const [issue] = await workspace.json('issue', 'list');
  expect(standing(issue), JSON.stringify(issue)).toBe('in_review approval');

  await workspace.json('approve', issue.id, '--digest', issue.change.digest);
  expect(standing(await workspace.settled(issue.id))).toBe('done');
  expect(shop.read('price.js')).toBe('export const price = 42;\n');
  expect(shop.git('log', '-1', '--format=%(trailers)')).toContain('Approved-by: owner');
  await expect.poll(() => workspace.messages(chat, 'report'), PATIENTLY).toHaveLength(1);

  // The plan, the work, the review and the check before landing.
  expect(kubelet.pods.length).toBeGreaterThanOrEqual(4);

  await workspace.json('audit', 'checkpoint');
  await workspace.json('audit', 'erase', issue.id, '--reason', 'asked to');
}, 240_000);

test("the maintenance pod restores a backup into a new release's empty log", async () => {
  const file = join(workspace.root, 'cadre.backup');
  const { commits, blobs } = await workspace.json('backup', file);
  const objects = await render({ maintenance: true, nats: { replicas: 1 } });
  const stopped = new LocalRelease(objects, join(workspace.root, 'stopped'));
  undo.push(() => stopped.stop());
  await stopped.startNats();

  const pod = stopped.pod('maintenance', 'maintenance');
  await pod.run({ env: pod.spec.containers[0].env, args: ['restore', file, '--json'] });
  expect(JSON.parse(pod.output)).toMatchObject({ commits, blobs, workspaces: ['test'] });
  expect(stopped.violations).toEqual([]);
});

test('the Forge takes a job from a worker', async () => {
  const bus = await release.connectAs('executor');
  const job = new ForgeQueue(bus).submit(
    { model: '/no/such/model.gguf' },
    () => undefined,
    AbortSignal.timeout(60_000),
  );
  await expect(job).rejects.toThrow('/no/such/model.gguf');
  await bus.close();
});

test('a service can keep large blobs, snapshots and parked commits, in streams with three copies', async () => {
  const bus = await release.connectAs('reviewer');
  const blobs = await BlobStore.open(bus);
  // Large enough for the server's flow control.
  const large = Buffer.alloc(5_000_000, 'x');
  expect(large.equals(await blobs.get('test', await blobs.put('test', large)))).toBe(true);

  const snapshots = await KeyValueSnapshots.open(bus);
  await snapshots.put('test.issue.i-0', { position: 1 } as never);
  await expect.poll(() => snapshots.get('test.issue.i-0'), PATIENTLY).toEqual({ position: 1 });

  const parked = await openParked(bus);
  await parked.put('reviewer.0', '');
  for await (const key of await parked.keys('reviewer.*')) expect(key).toBe('reviewer.0');
  await parked.get('reviewer.0');
  await parked.purge('reviewer.0');

  const streams = await requireStreams(bus);
  expect(new Set(streams.map((stream) => stream.num_replicas))).toEqual(new Set([3]));
  await bus.close();
});

test('no service has been refused a subject or has logged an error, even when it is scraped', async () => {
  // A metric whose source refuses is only left out.
  const fromTheBus: Partial<Record<ServiceName, string[]>> = {
    gateway: [],
    forge: ['cadre_forge_queue_depth'],
    projector: ['cadre_log_position'],
  };
  for (const name of SERVICE_NAMES) {
    const { url } = release.logs(name).find(({ msg }) => msg === 'ready')!;
    const sampled = async () =>
      (await (await fetch(`${url}/metrics`)).text()).match(/^cadre_\w+/gm);
    const wanted = fromTheBus[name] ?? ['cadre_consumer_lag', 'cadre_commits_parked'];
    await expect
      .poll(sampled, { ...PATIENTLY, message: name })
      .toEqual(expect.arrayContaining(['cadre_ready', ...wanted]));
    expect(release.logs(name).filter(({ level }) => level === 'error')).toEqual([]);
  }
  expect(release.violations).toEqual([]);
});

test.each(SERVICE_NAMES)('the %s may not do what it has no need of', async (name) => {
  const bus = await release.connectAs(name);
  const other = name === 'router' ? 'approval' : 'router';
  const forbidden = [
    ...['CREATE', 'UPDATE', 'DELETE', 'PURGE', 'MSG.DELETE'].map(
      (verb) => `$JS.API.STREAM.${verb}.${LOG_STREAM}`,
    ),
    `$JS.API.CONSUMER.MSG.NEXT.${LOG_STREAM}.${other}`,
    `$KV.cadre-presence.${other}.0`,
    ...(name === 'gateway'
      ? ['cadre.log.test.repository.r']
      : ['cadre.log.test.token.t', 'cadre.call.ApprovalService.Decide']),
  ];
  for (const subject of forbidden)
    await expect(bus.connection.request(subject), subject).rejects.toThrow('Permissions Violation');
  const listening = new Promise((_, reject) =>
    bus.connection.subscribe(`_INBOX.${other}.>`, { callback: reject }),
  );
  await expect(listening).rejects.toThrow('Permissions Violation');
  await expect.poll(() => release.violations.join(), PATIENTLY).toContain(`user:${name}`);
  await bus.close();
});
