import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { MessageKind } from '@cadre/contracts';
import {
  startModelServer,
  type ModelReply,
  type ModelRequest,
  type ModelServer,
} from '@cadre/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { eventually, runsOf, standingOf } from '../support/client.js';
import { script } from '../support/scripts.js';
import { sharedServer, UNREVIEWED } from '../support/shared-server.js';
import { TestWorkspace } from '../support/workspace.js';

const GEMINI = createRequire(import.meta.url).resolve('@google/gemini-cli/bundle/gemini.js');
const KEY = 'key-of-the-tests-0123';
vi.stubEnv('GEMINI_API_KEY', KEY);
vi.stubEnv('MODEL_KEY', KEY);

const { open } = sharedServer();

const gemini = ({ url, port }: ModelServer) => ({
  type: 'acp',
  command: [process.execPath, GEMINI, '--acp', '-m', 'gemini-2.5-flash'],
  env: ['GEMINI_API_KEY'],
  variables: { GOOGLE_GEMINI_BASE_URL: url },
  network: [`127.0.0.1:${port}`],
});
const api =
  (provider: string) =>
  ({ url }: ModelServer) => ({
    type: 'api',
    provider,
    base_url: `${url}/v1`,
    model: 'test-model',
    api_key_env: 'MODEL_KEY',
    prices: { input: 1, output: 1 },
  });
const hosted = api('openai-compatible');

/** An unreviewed team whose members all use this runtime. */
const teamOn = (runtime: object, settings = {}) => ({
  ...UNREVIEWED,
  settings: { ...UNREVIEWED.settings, runtimes: { script: runtime }, ...settings },
});

type Call = [string, object];
const DONE: Call = ['report', { outcome: 'done', summary: 'Done.' }];
const isExecution = ({ prompt }: ModelRequest) => prompt.includes('Carry out the issue');
const said = (report: object): ModelReply => ({
  text: [`⟦report⟧ ${JSON.stringify({ outcome: 'done', ...report })}`],
});

describe.concurrent('a model takes an issue to a landed commit', () => {
  test.each([
    [
      'Gemini CLI over ACP',
      gemini,
      'mcp_cadre_',
      (content: string): Call => ['write_file', { file_path: 'greeting.txt', content }],
    ],
    [
      "Anthropic's API",
      api('anthropic'),
      '',
      (text: string): Call => ['edit', { path: 'greeting.txt', new: text }],
    ],
    [
      'an OpenAI-compatible API',
      hosted,
      '',
      (text: string): Call => ['edit', { path: 'greeting.txt', new: text }],
    ],
  ])('through %s', async (_, runtime, prefix, write) => {
    const own = ([name, input]: Call): Call => [prefix + name, input];
    const calls = [
      own(['board', {}]),
      own(['run_check', {}]),
      write('hello\n'),
      own(['run_check', {}]),
      own(['comment', { text: `Written with ${KEY}` }]),
      own(DONE),
    ];
    using model = await startModelServer((request) => {
      if (!isExecution(request)) return said({ verdict: 'approve', summary: 'It greets.' });
      const call = calls[request.results.length];
      return call ? { calls: [call] } : { text: ['That is all.'] };
    });
    const { api, repo, workspace } = await open({
      files: { 'AGENTS.md': 'Greet in lower case.\n' },
      source: { check: 'grep hello greeting.txt' },
      settings: { runtimes: { script: runtime(model) } },
    });

    const id = await workspace.create('Add a greeting', 'Criteria: greeting.txt says hello.');
    expect(await workspace.settled(id)).toMatchObject({ status: 'done' });

    const issue = await api.show(id);
    expect(runsOf(issue)).toEqual(['execute dev done', 'review reviewer done']);
    expect(issue.runs[0]!.record!.inputTokens).toBeGreaterThanOrEqual(600);
    expect(issue.comments).toContainEqual(
      expect.objectContaining({ author: 'member:dev', text: 'Written with [redacted]' }),
    );
    expect(repo.read('greeting.txt')).toBe('hello\n');
    expect(repo.git('log', '-1', '--format=%B')).toMatch(/^Model: (gemini|test-model)/m);

    const { prompt, results } = model.requests.findLast(isExecution)!;
    expect(prompt).toMatch(/Criteria: greeting.txt says hello[^]*Greet in lower case/);
    expect(results[0]).toContain('Add a greeting');
    expect(results[1]).toContain('No such file');
    expect(results[3]).toMatch(/pass/);
  });
});

describe.concurrent('spending', () => {
  test('of twenty runs with budget for two, two are admitted, and each is stopped past its cap', async () => {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    using model = await startModelServer(async (request) => {
      if (!isExecution(request)) return said({ summary: 'Over.' });
      await released;
      return { calls: [['board', {}]], tokens: [600_000, 0] };
    });
    const budgets = { run: { usd: 1 }, month: { usd: 2 } };
    const { api } = await open(teamOn(hosted(model), { budgets, runs: { max_parallel: 20 } }));
    const ids = await Promise.all(
      Array.from({ length: 20 }, (_, n) =>
        api.create(`Part ${n}`, '', { writePaths: [`${n}.txt`] }),
      ),
    );
    await eventually(() => expect(model.requests).toHaveLength(2));
    release();

    for (const id of ids) await api.until(id, 'blocked budget');
    const calls = model.requests.filter(isExecution).map(({ results }) => results.length);
    expect(calls.sort()).toEqual([0, 0, 1, 1]);
  });

  test('all work on a runtime waits for the reset that its provider names, with one notice', async () => {
    let limited = true;
    using model = await startModelServer((request) => {
      if (request.prompt.includes('Reply to the request')) {
        const issues = ['a', 'b', 'c'].map((key) => ({
          key,
          title: key,
          write_paths: [`${key}.txt`],
        }));
        return said({ plan: { title: 'Three', issues } });
      }
      if (limited) return { status: 429, message: 'Slow down', headers: { 'retry-after': '3600' } };
      return said({ verdict: 'approve', summary: 'Nothing was needed.' });
    });
    const { api, workspace } = await open(teamOn(hosted(model), { runs: { max_attempts: 1 } }));
    const before = Date.now();
    const { chat, children } = await api.plan('Three things');
    const waiting = (id: string) =>
      eventually(async () => expect(standingOf(await api.show(id))).toMatch(/rate_limited$/));
    for (const id of children) await waiting(id);

    const later = await api.create('Later', '', { writePaths: ['d.txt'] });
    await waiting(later);
    expect((await api.show(later)).runs).toEqual([]);
    const [notice, ...others] = await api.told(chat, MessageKind.NOTICE, 'Slow down');
    expect(others).toEqual([]);
    expect(Date.parse(/until (\S+Z)/.exec(notice!)![1]!)).toBeGreaterThanOrEqual(
      before + 3_600_000,
    );

    limited = false;
    await workspace.json('resume');
    for (const id of [...children, later]) await api.until(id, 'done');
  });
});

describe.concurrent('no success', () => {
  test('for an agent that exits 0 after a quota error', async () => {
    const { api } = await open(UNREVIEWED);
    const body = script({
      execute: ({ write }) => {
        write('half.txt', '');
        console.log('Error: quota exceeded. Try again in 2 hours.');
        process.exit(0);
      },
    });
    const id = await api.create('Half', body);
    await eventually(async () => expect(standingOf(await api.show(id))).toMatch(/rate_limited$/));
    expect((await api.show(id)).change).toBeUndefined();
  });

  test('for a model that describes an edit without making it', async () => {
    using model = await startModelServer(() =>
      said({ summary: 'I changed a.txt.', files: ['a.txt'] }),
    );
    const { api, repo } = await open(teamOn(hosted(model)));
    const head = repo.head();
    await api.until(await api.create('Change a.txt', ''), 'blocked needs_help');
    expect(repo.head()).toBe(head);
  });
});

test('2 MB of comments give a bounded prompt that is no argument, with the newest in it', async () => {
  const { api, repo } = await open(UNREVIEWED);
  const body = script({
    execute: ({ prompt, write, read }) =>
      write(
        'seen.json',
        JSON.stringify([
          prompt.length,
          /Comment 0:\./.test(prompt),
          /Comment 39:\./.test(prompt),
          read('/proc/self/cmdline').length,
        ]),
      ),
  });
  const id = await api.create('Long', body, { backlog: true });
  for (let n = 0; n < 40; n++)
    await api.issues.commentOnIssue({ id, text: `Comment ${n}:`.padEnd(50_000, '.') });
  await api.issues.startIssue({ id });
  await api.until(id, 'done');
  const [length, oldest, newest, argumentsLength] = JSON.parse(repo.read('seen.json'));
  expect({ oldest, newest }).toEqual({ oldest: false, newest: true });
  expect(length).toBeLessThan(300_000);
  expect(argumentsLength).toBeLessThan(1_000);
});

test('a saved session that no longer exists gives one fresh start, with the whole task', async () => {
  const agent = join(import.meta.dirname, '../../libs/agents/src/acp/fixtures/agent.mjs');
  const { api, repo, workspace } = await open(
    teamOn({ type: 'acp', command: [process.execPath, agent] }),
  );
  const body = `async ({ fs, sessions, prompts, say, report }) => {
    fs.rmSync(sessions + '/session');
    if (!prompts[0].includes('In ' + 'blue.')) return say('⟦report⟧ {"outcome": "question", "summary": "Which colour?"}');
    fs.writeFileSync('prompt.txt', prompts.join());
    report('Painted.');
  }`;
  const id = await api.create('Paint it', body);
  await eventually(async () => expect(standingOf(await api.show(id))).toMatch(/question$/));
  await api.issues.commentOnIssue({ id, text: 'In blue.' });

  expect(runsOf(await api.until(id, 'done'))).toHaveLength(2);
  expect(repo.read('prompt.txt')).toMatch(/^You are [^]*Paint it[^]*In blue\./);
  expect((await workspace.run(['issue', 'log', id])).stdout.match(/starts afresh/g)).toHaveLength(
    1,
  );
});

test('`init --runtime` writes a team whose runtime `doctor` checks, with each remedy', async () => {
  const workspace = new TestWorkspace();
  onTestFinished(() => workspace.remove());
  mkdirSync(workspace.dir);
  await workspace.json('init', workspace.repository('app').path, '--runtime', 'gemini');
  // With no Forge, `doctor` asks no hub about a model. With no host, the agent reaches none.
  const file = join(workspace.dir, 'cadre.yaml');
  const { runtimes, routing, ...settings } = parse(readFileSync(file, 'utf8'));
  expect(routing).toEqual({ local: 'forge' });
  const configure = (changes: object) =>
    writeFileSync(
      file,
      stringify({
        ...settings,
        runtimes: { gemini: { ...runtimes.gemini, network: [], ...changes } },
      }),
    );
  const PATH = [join(dirname(GEMINI), '../../../.bin'), process.env.PATH].join(delimiter);
  const finding = async (env = {}) => {
    const findings = JSON.parse(
      (await workspace.run(['doctor', '--json'], { PATH, ...env })).stdout,
    );
    const { status, detail } = findings.find(
      ({ name }: { name: string }) => name === 'runtime gemini',
    );
    return `${status}: ${detail}`;
  };

  configure({});
  expect(await finding()).toMatch(/^ok: gemini-cli [\d.]+ opens a session/);
  expect(await finding({ GEMINI_API_KEY: '' })).toMatch(/^failed: not set: GEMINI_API_KEY; export/);
  configure({ command: ['/nowhere/gemini', '--acp'] });
  expect(await finding()).toMatch(/^failed: .*npm install -g @google\/gemini-cli/);
  configure({ command: ['node', '/nowhere/agent.js'] });
  expect(await finding()).toMatch(/^failed: \/nowhere\/agent.js is not found/);
  configure({ command: ['false'] });
  expect(await finding()).toMatch(/^failed: it opens no ACP session/);
});
