import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  freePort,
  startKubelet,
  startKubernetes,
  type TestKubelet,
  type TestKubernetes,
} from '@cadre/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, runsOf } from '../support/client.js';
import { script } from '../support/scripts.js';
import { UNREVIEWED } from '../support/shared-server.js';
import { CADRE, type Server, TestWorkspace } from '../support/workspace.js';

const namespace = 'runs';
const workspace = new TestWorkspace();
const repo = workspace.repository('app', { '.gitignore': 'deps\n' });
let kubernetes: TestKubernetes;
let kubelet: TestKubelet;
let server: Server;

beforeAll(async () => {
  kubernetes = await startKubernetes();
  await kubernetes.createNamespace(namespace);
  const { kubeconfig } = kubernetes;
  kubelet = await startKubelet({ kubeconfig, namespace, build: dirname(CADRE) });
  const port = await freePort();
  Object.assign(workspace.env, {
    KUBECONFIG: kubeconfig,
    CADRE_RUN_NAMESPACE: namespace,
    CADRE_RUNNER_IMAGE: 'cadre-runner',
    CADRE_RELAY_PORT: String(port),
    CADRE_RELAY_URL: `http://127.0.0.1:${port}`,
    AGENT_KEY: 'key-of-the-agent',
  });
  const app = {
    repo: repo.path,
    image: 'node:24',
    setup: 'echo installed >deps',
    check: 'grep installed deps && grep hello greeting.txt',
  };
  const command = [process.execPath, join(import.meta.dirname, '../fixtures/agent.mjs')];
  const runtimes = { script: { type: 'command', command, env: ['AGENT_KEY'] } };
  workspace.configure(
    { ...UNREVIEWED.settings, sandbox: 'kubernetes', sources: { app }, runtimes },
    UNREVIEWED.team,
  );
  server = await workspace.up();
});

afterAll(async () => {
  await server.stop();
  await kubelet.stop();
  await kubernetes[Symbol.asyncDispose]();
  workspace.remove();
});

test('an issue lands through Jobs in a restricted namespace, and an eviction costs no attempt', async () => {
  kubelet.stuckAs = { phase: 'Failed', reason: 'Evicted', message: 'The node was low on memory.' };
  const id = await server.api.create(
    'Greet',
    script({
      execute: ({ write, sh }) => {
        write('greeting.txt', 'hello\n');
        const params = { name: 'run_check', arguments: {} };
        const call = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
        const answer = sh(`echo '${call}' | /cadre/runner/node $CADRE_MCP_STDIO`);
        return { summary: `${JSON.parse(answer).result.content[0].text} ${process.env.AGENT_KEY}` };
      },
    }),
  );
  await eventually(() => expect(kubelet.pods).not.toEqual([]));
  kubelet.stuckAs = undefined;

  const issue = await server.api.until(id, 'done');
  expect(repo.git('ls-tree', '--name-only', 'main')).toBe('.gitignore\ngreeting.txt');
  expect(runsOf(issue).slice(-2)).toEqual(['execute dev interrupted', 'execute dev done']);
  expect(issue.runs[0]?.summary).toBe("the run's pod was evicted: The node was low on memory.");
  expect(issue.change).toMatchObject({
    summary: 'The check passes. [redacted]',
    check: { passed: true },
  });
  const images = kubelet.pods.map(({ manifest }) => manifest.spec?.containers.at(-1)?.image);
  expect(new Set(images)).toEqual(new Set(['node:24']));
  expect(await kubernetes.kubectl(['get', 'jobs', '--namespace', namespace, '-o', 'name'])).toBe(
    '',
  );
  expect(readFileSync(join(workspace.dir, '.cadre/cadre.log'), 'utf8')).not.toContain(
    '"level":"error"',
  );
});
