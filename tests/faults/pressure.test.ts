import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { MessageKind, Status } from '@cadre/contracts';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { eventually, runsOf } from '../support/client.js';
import { script, shell, writesAfter } from '../support/scripts.js';
import { TestWorkspace, type Server } from '../support/workspace.js';

const KiB = 1024;
const MiB = 1024 * KiB;
const HEAP_MiB = 256;
const RESIDENT_MiB = 768;

const workspace = new TestWorkspace();
const settings = {
  autonomy: 'high',
  runs: { max_attempts: 1, max_parallel: 2 },
  sources: { app: { repo: workspace.repository('app').path } },
};
let server: Server;
let sampling: NodeJS.Timeout;
let peakMiB = 0;

// The cap on the heap ends a server that passes it. Buffers lie outside the heap, so they are sampled.
beforeAll(async () => {
  workspace.env.NODE_OPTIONS = `--max-old-space-size=${HEAP_MiB}`;
  workspace.configure(settings, { ceo: 'ceo', dev: 'engineer' });
  server = await workspace.up();
  sampling = setInterval(() => {
    const resident = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)]));
    peakMiB = Math.max(peakMiB, resident / KiB);
  }, 250);
});

afterEach(() => expect(peakMiB).toBeLessThan(RESIDENT_MiB));

afterAll(async () => {
  clearInterval(sampling);
  await server.stop();
  workspace.remove();
});

test('the API answers while every worker is busy', async () => {
  const { api } = server;
  const ids = [];
  for (const name of ['a', 'b', 'c'])
    ids.push(await api.create(name, writesAfter('go', { [name]: '' }), { writePaths: [name] }));
  const busy = async () =>
    (await api.issues.listIssues({ statuses: [Status.IN_PROGRESS] })).issues.map(({ id }) => id);
  const running = await eventually(async () => {
    expect(await busy()).toHaveLength(2);
    return busy();
  });

  const queued = ids.find((id) => !running.includes(id))!;
  await api.until(queued, 'todo capacity');
  await api.issues.commentOnIssue({ id: queued, text: 'Never mind.' });
  await api.issues.cancelIssue({ id: queued });
  await api.issues.getInbox({});
  expect(await busy()).toEqual(running);

  workspace.signal('go');
  for (const id of running) await api.until(id, 'done');
});

describe('under a cap on memory and time', () => {
  test.each([1, 10])(
    'text at %i times its limit and one more is refused by name',
    async (times) => {
      const { api } = server;
      const id = await api.create('@'.repeat(500), '`@ '.repeat((256 * KiB) / 4), {
        backlog: true,
      });
      const text = `${'@a `'.repeat(times * 64 * KiB)}x`;
      await api.issues.commentOnIssue({ id, text: text.slice(0, 256 * KiB) });

      await expect(api.create('x'.repeat(times * 500 + 1), '')).rejects.toThrow('limit for title');
      await expect(api.create('x', text)).rejects.toThrow('limit for description');
      await expect(api.issues.commentOnIssue({ id, text })).rejects.toThrow('limit for comment');
      await expect(api.chats.ask({ text })).rejects.toThrow('limit for message');
    },
  );

  test('a request of 1 GiB is refused before it is sent', async () => {
    const headers = {
      authorization: `Bearer ${server.token}`,
      'content-type': 'application/json',
      'content-length': 1024 * MiB,
    };
    const call = request(`${server.url}/cadre.v1.ChatService/Ask`, { method: 'POST', headers });
    call.write('{"text":"');
    const [response] = await once(call, 'response');
    expect(await json(response)).toMatchObject({ code: 'resource_exhausted' });
    call.destroy();
  });

  test('a brief past its limit is refused by name', async () => {
    const body = script({
      execute: ({ prompt }) =>
        prompt.includes('256 KiB')
          ? { outcome: 'blocked', summary: 'It was too long.' }
          : { outcome: 'delegated', delegate: [{ to: 'ceo', brief: 'x'.repeat(2_560_000) }] },
    });
    const issue = await server.api.until(
      await server.api.create('Ask', body),
      'blocked needs_help',
    );
    expect(issue.waiting?.detail).toContain('It was too long.');
  });

  test('a plan of 200 issues is filed, and one of 2,000 is refused by name', async () => {
    const planOf = (count: number) =>
      script({
        data: count,
        plan: ({ data: length }) => {
          const issues = Array.from({ length }, (_, key) => ({ key, title: 'x', ready: false }));
          return { plan: { issues } };
        },
      });
    expect((await server.api.plan(planOf(200))).children).toHaveLength(200);
    const { chat } = await server.api.chats.ask({ text: planOf(2_000) });
    await server.api.told(chat, MessageKind.NOTICE, 'limit for issues in a plan');
  });

  test('a team of 500 is taken, and one of 5,000 is refused by name', async () => {
    const { workspaces } = server.api;
    const config = (await workspaces.getWorkspace({})).config!;
    const dev = config.members.find(({ id }) => id === 'dev')!;
    const teamOf = (size: number) => {
      const more = Array.from({ length: size - 2 }, (_, n) => ({
        ...dev,
        id: `m${n}`,
        name: `m${n}`,
      }));
      return { config: { ...config, members: [...config.members, ...more] } };
    };
    await expect(workspaces.applyConfig(teamOf(5_000))).rejects.toThrow('limit for members');
    expect((await workspaces.applyConfig(teamOf(500))).changed).toBe(true);
    await workspaces.applyConfig({ config });
  });

  test('a config file of 10 MiB is refused by name', async () => {
    appendFileSync(join(workspace.dir, 'cadre.yaml'), '# x\n'.repeat((10 * MiB) / 4));
    expect((await workspace.run(['apply'])).stderr).toContain('limit for config file');
  });

  test('a change of 1 GiB is refused by name', async () => {
    const id = await server.api.create('Big', shell('dd if=/dev/null of=big bs=1048576 seek=1024'));
    const { waiting } = await server.api.until(id, 'blocked needs_help');
    expect(waiting?.detail).toContain('limit for change');
  });

  test('output of 200 MiB is cut with a mark, and the report after it counts', async () => {
    const body = script({
      execute: async () => {
        const line = `${'x'.repeat(1024 * 1024 - 1)}\n`;
        for (let count = 0; count < 200; count++)
          await new Promise((resolve) => process.stdout.write(line, resolve));
      },
    });
    const issue = await server.api.until(await server.api.create('Loud', body), 'done');
    expect(runsOf(issue)[0]).toBe('execute dev done');

    const parts = [];
    const hash = issue.runs[0]?.record?.transcriptBlob;
    for await (const { data } of server.api.log.readBlob({ workspace: 'test', hash }))
      parts.push(data);
    const transcript = Buffer.concat(parts);
    expect(transcript.length).toBeLessThan(21 * MiB);
    expect(transcript.includes('was cut')).toBe(true);
  });
});
