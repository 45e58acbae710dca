import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { SandboxMode } from '@cadre/contracts';
import { startNatsServer } from '@cadre/nats-server';
import {
  startKubelet,
  startKubernetes,
  type TestKubelet,
  type TestKubernetes,
} from '@cadre/testing';
import { execa } from 'execa';
import { connect, type NatsConnection } from 'nats';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { chooseSandbox, relayTo, sandboxVariables } from '../index.js';
import { confinementContract, sandboxContract } from '../sandbox-contract.test-support.js';
import { listenOnLoopback } from '../step-server.js';
import { MINUTE, outputOf, serve, sh, strays, testBench } from '../test-bench.test-support.js';

const namespace = 'runs';
const build = resolve(process.env.CADRE_TEST_BUILD ?? 'dist');
const dir = mkdtempSync(join(tmpdir(), 'cadre-test-'));
const PATIENTLY = { timeout: MINUTE };

let kubernetes: TestKubernetes;
let kubelet: TestKubelet;
let nats: Awaited<ReturnType<typeof startNatsServer>>;
let bus: NatsConnection;
let variables: Record<string, string>;
let lastToken = '';
const gateway = createServer((request, response) => {
  lastToken = request.headers.authorization ?? '';
  relayTo(bus)(request, response);
});

beforeAll(async () => {
  [kubernetes, nats] = await Promise.all([startKubernetes(), startNatsServer({ dir })]);
  await kubernetes.createNamespace(namespace);
  const rules = [
    { apiGroups: ['batch'], resources: ['jobs'], verbs: ['create', 'delete'] },
    { apiGroups: [''], resources: ['pods'], verbs: ['list'] },
    { apiGroups: [''], resources: ['secrets'], verbs: ['create'] },
  ];
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'worker' } };
  const items = [
    { ...rbac, kind: 'Role', rules },
    {
      ...rbac,
      kind: 'RoleBinding',
      roleRef: { kind: 'Role', name: 'worker' },
      subjects: [{ kind: 'ServiceAccount', name: 'default', namespace }],
    },
  ];
  await kubectl(['create', '--validate=false', '-f', '-'], {
    apiVersion: 'v1',
    kind: 'List',
    items,
  });
  kubelet = await startKubelet({ kubeconfig: kubernetes.kubeconfig, namespace, build });
  bus = await connect({ servers: nats.url, token: nats.token });
  variables = {
    CADRE_SANDBOX: 'kubernetes',
    CADRE_RUN_NAMESPACE: namespace,
    CADRE_RUNNER_IMAGE: 'cadre-runner',
    CADRE_RELAY_URL: `http://127.0.0.1:${await listenOnLoopback(gateway)}`,
    KUBECONFIG: await kubernetes.kubeconfigOf(namespace, 'default'),
  };
});

afterEach(() => void Object.assign(kubelet, { stuckAs: undefined, podsPerJob: 1 }));

afterAll(async () => {
  await kubelet.stop();
  gateway.close().closeAllConnections();
  await bus.close();
  await Promise.all([kubernetes[Symbol.asyncDispose](), nats.stop()]);
  rmSync(dir, { recursive: true });
});

const kubectl = (args: string[], input?: object) =>
  kubernetes.kubectl([...args, '--namespace', namespace], JSON.stringify(input));

const worker =
  (pod = {}, more = {}, connection?: NatsConnection) =>
  (dir: string) =>
    chooseSandbox(
      sandboxVariables.parse({ ...variables, CADRE_RUN_POD: JSON.stringify(pod), ...more }),
      { dir },
      connection ?? bus,
    );
const bench = (...args: Parameters<typeof worker>) => testBench(worker(...args), SandboxMode.AUTO);
const lastPod = () => kubelet.pods.at(-1)!;
const nobodysFault = (cause: string) => ({
  code: 'unavailable',
  message: expect.stringContaining(cause),
});

/** Starts a step that goes on until something stops it. */
async function busy(...args: Parameters<typeof worker>) {
  const { script, count } = strays();
  const heard = new EventTarget();
  const onOutput = () => heard.dispatchEvent(new Event('output'));
  const job = await (await bench(...args)).open({}, { onOutput });
  const result = sh(job, `${script}; sleep 90`);
  result.catch(() => undefined);
  await once(heard, 'output');
  return { job, result, count, [Symbol.asyncDispose]: () => job[Symbol.asyncDispose]() };
}

describe('in a pod', () => {
  sandboxContract(worker(), SandboxMode.AUTO);
  confinementContract(worker(), SandboxMode.AUTO);
});

test("a run's pod has its source's image and no credential but a token, which dies with the run", async () => {
  const { open } = await bench({
    labels: { team: 'shop' },
    resources: { limits: { memory: '1Gi' } },
  });
  const job = await open({ image: 'golang:1.25' });
  const { metadata, spec } = lastPod().manifest;
  const name = metadata!.labels!['batch.kubernetes.io/job-name']!;
  const { items } = JSON.parse(
    await kubectl(['get', `job/${name}`, `secret/${name}`, '-o', 'json']),
  );
  const token = atob(items[1].data.token);
  expect(items[0].spec).toMatchObject({
    backoffLimit: 0,
    activeDeadlineSeconds: 43_200,
    ttlSecondsAfterFinished: 60,
  });
  expect(items[1].metadata.ownerReferences).toMatchObject([{ uid: items[0].metadata.uid }]);
  expect(JSON.stringify([items[0], spec])).not.toContain(token);
  expect(metadata!.labels).toMatchObject({ team: 'shop', 'app.kubernetes.io/component': 'run' });
  expect(spec).toMatchObject({
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    volumes: [{ emptyDir: {} }],
    containers: [
      { image: 'cadre-runner' },
      { image: 'golang:1.25', resources: { limits: { memory: '1Gi' } } },
    ],
  });

  const everything = await outputOf(job, 'cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; ls /job');
  expect(everything).toContain('runner.mjs');
  expect(everything).not.toContain(token);
  expect(everything).toMatch(/job.*No such file/);

  const ask = async (authorization: string) =>
    (
      await fetch(variables.CADRE_RELAY_URL!, {
        method: 'POST',
        headers: { authorization },
        body: 'x',
      })
    ).status;
  expect([lastToken, await ask(lastToken), await ask('Bearer guessed')]).toEqual([
    `Bearer ${token}`,
    200,
    401,
  ]);
  await job[Symbol.asyncDispose]();
  expect(await ask(`Bearer ${token}`)).toBe(401);
  expect(await kubectl(['get', 'jobs', '-o', 'name'])).toBe('');
});

test('a step can neither change nor look into what runs the next one, and orphans are collected', async () => {
  await using job = await (await bench()).open();
  const attempts = [
    ...['1', '$PPID'].flatMap((pid) => [`: 5<>/proc/${pid}/mem`, `cat /proc/${pid}/environ`]),
    'readlink /proc/$PPID/fd/0',
    'echo >>/cadre/runner/runner.mjs',
    'chmod 555 /cadre/runner/loader',
    'mv /cadre/work /cadre/other',
    'grep -q node /proc/$PPID/cmdline',
  ];
  const script = attempts.map((each) => `(${each}) >/dev/null 2>&1 && echo '${each}'`).join('\n');
  expect(await outputOf(job, script)).toBe('');
  // A debugger would add a thread.
  const threads = 'ls -l /proc/$PPID/task | wc -l';
  const before = await outputOf(job, threads);
  await sh(job, 'kill -USR1 $PPID; kill -TERM $PPID; kill -KILL 1');
  expect(await outputOf(job, threads)).toBe(before);
  const orphan =
    'pid=$(sh -c "sleep 0.1 & echo \\$!"); while kill -0 $pid 2>/dev/null; do sleep 0.05; done';
  expect(await sh(job, `${orphan}; /cadre/runner/node -p 6*7`)).toMatchObject({ output: '42\n' });

  // Killing it is all that is left, and no later check passes by that.
  expect(await sh(job, 'kill -KILL $PPID')).toMatchObject({ ending: 'killed', exitCode: 137 });
  expect(await sh(job, 'true')).toMatchObject({ ending: 'killed' });
});

test('a mount that is not in the image stops the step, though the worker has it', async () => {
  await using job = await (await bench()).open({ mounts: ['/usr'] });
  expect(await outputOf(job, 'echo started')).toBe('started\n');
  expect(await sh(job, 'echo started', { mounts: [dir] })).toMatchObject({
    ending: 'not_started',
    output: expect.stringContaining(`${dir} is not in the run's image`),
  });
});

test('of two pods of one Job, one claims the run and the other is refused', async () => {
  kubelet.podsPerJob = 2;
  await using job = await (await bench()).open();
  const twins = kubelet.pods.slice(-2);
  const refused = () =>
    twins.filter(({ status }) => JSON.stringify(status).includes('has claimed this run'));
  await expect.poll(refused, PATIENTLY).toHaveLength(1);
  expect(await outputOf(job, 'echo once')).toBe('once\n');
});

test('a step loses nothing while every third request to a gateway is lost, before or after it is passed on', async () => {
  let requests = 0;
  const lossy = await serve((request, response) => {
    const fate = requests++ % 6;
    if (fate === 2) return void response.destroy();
    if (fate === 5) vi.spyOn(response, 'end').mockImplementation(() => response.destroy());
    relayTo(bus)(request, response);
  });
  await using job = await (
    await bench({}, { CADRE_RELAY_URL: `http://${lossy}` })
  ).open({}, { checkout: undefined });
  const input = Array.from({ length: 30_000 }, (_, line) => line).join('\n');
  expect((await outputOf(job, 'cat', { input })) === input).toBe(true);
  expect(requests).toBeGreaterThan(6);
});

test('a long history is cut, and git works on what is left', async () => {
  const { open, user } = await bench();
  const commit = 'commit refs/heads/main\ncommitter User <user@example.com> 0 +0000\ndata 0\n';
  const input = `${commit}from ${user.head()}\n${commit.repeat(109)}`;
  await execa('git', ['fast-import', '--quiet'], { cwd: user.path, input });
  await using job = await open();
  expect(await outputOf(job, 'git rev-list --count HEAD; git fsck --no-dangling')).toBe('100\n');
});

test('a pod ends by itself when its worker is gone, and the worker gives up on it', async () => {
  const connection = await connect({ servers: nats.url, token: nats.token });
  await using run = await busy({ patienceSeconds: 5 }, {}, connection);
  await connection.close();
  await expect.poll(() => lastPod().status.phase, PATIENTLY).toBe('Failed');
  expect(await run.count()).toBe(0);
  await expect(run.result).rejects.toMatchObject({ code: 'unavailable' });
});

test("too much memory is the step's own failure", async () => {
  await using run = await busy();
  lastPod().kill('steps', 'OOMKilled');
  expect(await run.result).toMatchObject({
    ending: 'killed',
    output: expect.stringContaining("ran out of memory: its pod's limit is 4Gi"),
  });
});

test("an eviction is nobody's fault", async () => {
  await using run = await busy();
  await lastPod().evict('The node was low on resource: memory.');
  await expect(run.result).rejects.toMatchObject(nobodysFault('evicted: The node was low'));
  await expect(run.job.snapshot()).rejects.toMatchObject(nobodysFault('evicted'));
});

test('so are an image that cannot be pulled, a full cluster, and missing rights', async () => {
  const state = { waiting: { reason: 'ImagePullBackOff', message: 'not found' } };
  const container = {
    name: 'steps',
    image: 'typo',
    imageID: '',
    ready: false,
    restartCount: 0,
    state,
  };
  kubelet.stuckAs = { containerStatuses: [container] };
  await expect((await bench()).open({ image: 'typo' })).rejects.toMatchObject(
    nobodysFault('the image typo cannot be pulled: not found'),
  );

  const message = '0/3 nodes are available: 3 Insufficient memory.';
  kubelet.stuckAs = { conditions: [{ type: 'PodScheduled', status: 'False', message }] };
  const controller = new AbortController();
  const onOutput = (text: string) => controller.abort(new Error(text));
  await expect((await bench()).open({}, { onOutput, signal: controller.signal })).rejects.toThrow(
    `[waiting: no node can take the run's pod: ${message}]`,
  );
  await expect((await bench({ startSeconds: 1 })).open()).rejects.toMatchObject(
    nobodysFault('did not start in 1 seconds'),
  );

  await expect((await bench({}, { CADRE_RUN_NAMESPACE: 'default' })).open()).rejects.toMatchObject(
    nobodysFault('cannot create resource "jobs"'),
  );
  expect(await kubectl(['get', 'jobs', '-o', 'name'])).toBe('');
});

test('a deployment says which sandboxes there are, and an unused job gets no pod', async () => {
  const { open } = await bench();
  await expect(open({}, { mode: SandboxMode.NONE })).rejects.toThrow('this deployment refuses it');
  const pods = kubelet.pods.length;
  await (await open({}, { checkout: undefined }))[Symbol.asyncDispose]();
  await using local = await (await bench({}, { CADRE_SANDBOX: 'local' })).open();
  expect([await outputOf(local, 'echo here'), kubelet.pods.length]).toEqual(['here\n', pods]);

  const alone = (dir: string) => chooseSandbox(sandboxVariables.parse({}), { dir }, bus);
  await expect((await testBench(alone, SandboxMode.KUBERNETES)).open()).rejects.toThrow(
    'set CADRE_RUN_NAMESPACE, CADRE_RUNNER_IMAGE, CADRE_RELAY_URL',
  );
  await expect(bench({}, { KUBECONFIG: join(dir, 'none') })).rejects.toThrow('one readable file');
  const problems = (env: object) =>
    sandboxVariables.safeParse(env).error?.issues.map(({ path }) => path.join('.'));
  expect(problems({ ...variables, CADRE_RELAY_URL: undefined })).toEqual(['CADRE_RELAY_URL']);
  expect(problems({ ...variables, CADRE_RUN_POD: '{"runtimeClass": "gvisor"}' })).toEqual([
    'CADRE_RUN_POD',
  ]);
  expect(problems({ ...variables, CADRE_RUN_POD: 'image: x' })).toEqual(['CADRE_RUN_POD']);
});
