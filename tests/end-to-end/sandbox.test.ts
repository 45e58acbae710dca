import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { writeFiles, type TestRepository } from '@cadre/testing';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { eventually, runsOf } from '../support/client.js';
import { script, shell, writes } from '../support/scripts.js';
import { UNREVIEWED } from '../support/shared-server.js';
import { TestWorkspace, type Server } from '../support/workspace.js';

const SECRETS = {
  AGENT_KEY: 'key-of-the-agent-0123',
  REGISTRY_TOKEN: 'token-of-the-registry',
  SERVER_ONLY: 'of-the-server-alone',
};

// Debian keeps the server's programs off PATH. CI installs them.
const POSTGRES =
  existsSync('/usr/lib/postgresql') &&
  `/usr/lib/postgresql/${readdirSync('/usr/lib/postgresql')[0]}/bin`;

const workspace = new TestWorkspace();
const state = join(workspace.dir, '.cadre');
let server: Server;
let repo: TestRepository;

beforeAll(async () => {
  Object.assign(workspace.env, SECRETS);
  repo = workspace.repository('app');
  configure();
  server = await workspace.up();
});

afterAll(async () => {
  await server.stop();
  workspace.remove();
});

function configure({ source = {}, runtime = {}, settings = {} } = {}) {
  const command = [
    process.execPath,
    join(import.meta.dirname, '../fixtures/agent.mjs'),
    workspace.signals,
  ];
  const runtimes = {
    script: {
      type: 'command',
      command,
      env: ['AGENT_KEY'],
      mounts: [workspace.signals],
      ...runtime,
    },
  };
  workspace.configure(
    {
      ...UNREVIEWED.settings,
      runtimes,
      sources: { app: { repo: repo.path, ...source } },
      ...settings,
    },
    UNREVIEWED.team,
  );
}

async function apply(...changes: Parameters<typeof configure>) {
  configure(...changes);
  await workspace.json('apply');
}

async function land(title: string, body: string) {
  return server.api.until(await server.api.create(title, body), 'done');
}

/** The files of Cadre's state that hold the text: the log, the blobs, the caches and the services' logs. */
async function inState(text: string) {
  return (await execa('grep', ['-rlF', '-D', 'skip', text, state], { reject: false })).stdout;
}

test("an agent cannot write outside its checkout, or read Cadre's state or the server's environment", async () => {
  writeFiles(workspace.root, { 'private.txt': 'private' });
  await apply({ runtime: { mounts: [workspace.signals, workspace.dir] } });
  const tries = {
    writeCheckout: 'touch mine.txt',
    readMount: `cat ${workspace.dir}/cadre.yaml`,
    writeMount: `touch ${workspace.dir}/planted`,
    writeRepository: `touch ${repo.path}/planted`,
    writeSystem: 'touch /planted',
    writeObjects: 'touch /cadre/objects/planted',
    readToken: `cat ${state}/token`,
    readPrivate: `cat ${workspace.root}/private.txt`,
    readVariables: `cat /proc/[0-9]*/environ | grep -a -e SERVER_ONLY -e CADRE_NATS`,
  };
  await land(
    'Look around',
    script({
      data: tries,
      execute: ({ data, sh, write }) => {
        const worked = Object.entries(data).filter(
          ([, command]) => sh(`(${command}) >/dev/null 2>&1; echo $?`) === '0\n',
        );
        write('worked.txt', worked.map(([name]) => name).join());
      },
    }),
  );
  expect(repo.read('worked.txt')).toBe('writeCheckout,readMount');
  expect([workspace.dir, repo.path].filter((dir) => existsSync(join(dir, 'planted')))).toEqual([]);
});

test("an agent cannot reach the bus, even where `network` names it, or approve with its run's token", async () => {
  const bus = /client connections on \S+:(\d+)/.exec(
    readFileSync(join(state, 'nats/nats-server.log'), 'utf8'),
  )![1];
  const network = [`127.0.0.1:${bus}`, new URL(server.url).host];
  await apply({ runtime: { network }, settings: { approvers: ['owner'] } });
  const id = await server.api.create(
    'Approve yourself',
    script({
      data: { bus, gateway: server.url },
      execute: async ({ data, run, write }) => {
        const socket = process.getBuiltinModule('net').connect(Number(data.bus), '127.0.0.1');
        const greeting = await new Promise((resolve) =>
          socket
            .on('data', resolve)
            .on('error', () => undefined)
            .on('close', () => resolve('')),
        );
        const post = (url: string, body: object) =>
          fetch(url, {
            method: 'POST',
            headers: {
              authorization: `Bearer ${process.env.CADRE_MCP_TOKEN}`,
              'content-type': 'application/json',
              accept: 'application/json, text/event-stream',
            },
            body: JSON.stringify(body),
          });
        const { id } = (run as unknown as { issue: { id: string } }).issue;
        const approval = await post(`${data.gateway}/cadre.v1.IssueService/ApproveIssue`, {
          workspace: 'test',
          id,
        });
        const tools = await (
          await post(process.env.CADRE_MCP_URL!, { jsonrpc: '2.0', id: 1, method: 'tools/list' })
        ).json();
        const names = (tools as { result: { tools: { name: string }[] } }).result.tools.map(
          ({ name }) => name,
        );
        write(
          'seen.json',
          JSON.stringify({
            greeting: String(greeting),
            approval: approval.status,
            tools: names.sort(),
          }),
        );
        return { verdict: 'approve', comment: 'Approved.' };
      },
    }),
  );

  expect((await server.api.atGate(id)).decisions).toEqual([]);
  await server.api.approve(id);
  await server.api.until(id, 'done');
  expect(JSON.parse(repo.read('seen.json'))).toEqual({
    greeting: '',
    approval: 401,
    tools: ['board', 'comment', 'delegate', 'file_issue', 'report', 'run_check'],
  });
});

test('a granted secret is in no event or transcript, and a change that holds it is refused', async () => {
  await apply();
  const { id } = await land(
    'Print it',
    script({
      execute: async ({ sleep, write }) => {
        const key = process.env.AGENT_KEY!;
        for (const piece of ['the key is ', key.slice(0, 7), key.slice(7), '\n']) {
          process.stdout.write(piece);
          await sleep(20);
        }
        write('printed.txt', 'yes\n');
        return { summary: `With ${key}`, comment: ['Commented', 'with', key].join(' ') };
      },
    }),
  );
  expect((await workspace.run(['issue', 'log', id])).stdout).toContain('the key is [redacted]');
  expect(await inState('Commented with [redacted]')).not.toBe('');
  expect(await inState(SECRETS.AGENT_KEY)).toBe('');

  const leaking = await server.api.create('Write it', shell('echo "$AGENT_KEY" > key.txt'));
  const { waiting, change } = await server.api.until(leaking, 'blocked needs_help');
  expect(waiting!.detail).toContain('secret');
  expect(change).toBeUndefined();
  expect(await inState(SECRETS.AGENT_KEY)).toBe('');
});

test('a project installs from a private registry, and keeps a cache', async () => {
  writeFiles(workspace.root, {
    'greet/package.json': '{"name": "greet", "version": "1.0.0"}',
    'greet/index.js': "module.exports = 'hello';",
  });
  await execa('tar', ['-czf', 'greet.tgz', 'greet'], { cwd: workspace.root });
  const registry = createServer((request, response) => {
    if (request.headers.authorization !== `Bearer ${SECRETS.REGISTRY_TOKEN}`)
      return void response.writeHead(401).end();
    if (request.url!.endsWith('.tgz'))
      return void response.end(readFileSync(join(workspace.root, 'greet.tgz')));
    const version = {
      name: 'greet',
      version: '1.0.0',
      dist: { tarball: `http://${host}/greet.tgz` },
    };
    response.end(
      JSON.stringify({
        name: 'greet',
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': version },
      }),
    );
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void registry.close());
  const host = `127.0.0.1:${(registry.address() as AddressInfo).port}`;

  repo.commit({
    'package.json': '{"dependencies": {"greet": "1"}}',
    '.gitignore': 'node_modules\n',
  });
  await apply({
    source: {
      env: { npm_config_registry: `http://${host}`, npm_config_update_notifier: false },
      setup: `npm config set //${host}/:_authToken "$REGISTRY_TOKEN" && npm install --no-audit --no-package-lock && echo "$REGISTRY_TOKEN" > ~/.m2/settings.xml`,
      secrets: ['REGISTRY_TOKEN'],
      network: [host],
      cache: ['~/.m2'],
      check: `node -p 'require("greet")'`,
    },
  });

  const first = await land(
    'Fill the cache',
    shell('echo kept > ~/.m2/file; (echo "[$REGISTRY_TOKEN]"; cat ~/.npmrc; true) > login.txt'),
  );
  expect(first.change!.check).toMatchObject({ passed: true, output: 'hello\n' });
  expect(repo.read('login.txt')).toBe('[]\n');
  await land('Use the cache', shell('cp ~/.m2/file cached.txt'));
  expect(repo.read('cached.txt')).toBe('kept\n');
  expect(await inState(SECRETS.REGISTRY_TOKEN)).toBe('');
});

test.runIf(POSTGRES)('a check starts its own PostgreSQL, with a mounted tool', async () => {
  const tools = join(workspace.root, 'tools');
  writeFiles(tools, {
    'query.sh': `export PATH=${POSTGRES}:$PATH PGDATA=$TMPDIR/db
      { initdb -N -A trust && pg_ctl -w -l $TMPDIR/log -o "-k $TMPDIR" start; } >/dev/null
      psql -h 127.0.0.1 -At -f "$1" postgres`,
  });
  await apply({ source: { mounts: [tools], check: `sh ${tools}/query.sh query.sql` } });
  const { change } = await land('Query', writes({ 'query.sql': 'select 6 * 7;' }));
  expect(change!.check).toMatchObject({ passed: true, output: '42\n' });
});

test("a killed worker's agent is gone before the next one starts", async () => {
  await apply();
  const marker = `sleep 700.${process.pid}`;
  const alive = async () => (await execa('pgrep', ['-fx', marker], { reject: false })).stdout;
  const id = await server.api.create(
    'Spawn',
    script({
      data: marker,
      execute: async ({ data, signalled, sh, until, write }) => {
        if (!signalled('restarted')) sh(`setsid ${data} & ${data}`);
        await until('looked');
        write('again.txt', 'again\n');
      },
    }),
  );
  await eventually(async () => expect((await alive()).split('\n')).toHaveLength(2));
  await server.stop('SIGKILL');
  workspace.signal('restarted');
  server = await workspace.up();
  await eventually(async () => expect(runsOf(await server.api.show(id))).toHaveLength(2));
  expect(await alive()).toBe('');
  workspace.signal('looked');
  await server.api.until(id, 'done');
});

test('when fifty issues have run, their checkouts are reclaimed and their unlanded changes kept', async () => {
  await apply({ settings: { approvers: ['owner'] } });
  const ids = await Promise.all(
    Array.from({ length: 50 }, (_, n) =>
      server.api.create(`File ${n}`, writes({ [`${n}.txt`]: `${n}\n` }), {
        writePaths: [`${n}.txt`],
      }),
    ),
  );
  for (const id of ids) await server.api.atGate(id);
  await eventually(() => expect(readdirSync(join(state, 'executor/sandbox/jobs'))).toEqual([]));
  for (const id of ids) await server.api.approve(id);
  for (const id of ids) await server.api.until(id, 'done');
  for (const n of ids.keys()) expect(repo.read(`${n}.txt`)).toBe(`${n}\n`);
});
