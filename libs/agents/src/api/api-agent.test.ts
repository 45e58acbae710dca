import { create } from '@bufbuild/protobuf';
import { ApiRuntimeSchema } from '@cadre/contracts';
import {
  startModelServer,
  TestRepository,
  type ModelReply,
  type ModelRequest,
} from '@cadre/testing';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { TestWorker, type RunOptions } from '../test-run.test-support.js';
import { ApiAgent } from './api-agent.js';

const KEY = 'key-of-the-tests-0123';
const DONE: ModelReply = { calls: [['report', { outcome: 'done', summary: 'ok' }]] };
const REPORTED = { report: { outcome: 'done', summary: 'ok' } };

let worker: TestWorker;
beforeEach(() => {
  vi.stubEnv('MODEL_KEY', KEY);
  worker = new TestWorker();
  TestRepository.create(worker.source, {
    'a.txt': 'one\r\ntwo\r\ntwo\r\n',
    'big.txt': 'x'.repeat(50_000),
  });
  return () => worker[Symbol.asyncDispose]();
});

type Script = (request: ModelRequest) => ModelReply | Promise<ModelReply>;
const inTurn =
  (...replies: ModelReply[]): Script =>
  () =>
    replies.shift() ?? DONE;

async function runOn(provider: string, script: Script, options: RunOptions = {}, settings = {}) {
  using server = await startModelServer(script);
  const runtime = create(ApiRuntimeSchema, {
    ...{ provider, baseUrl: `${server.url}/v1`, model: 'm', apiKeyEnv: 'MODEL_KEY' },
    ...{ contextTokens: 100_000, maxOutputTokens: 1_000, ...settings },
  });
  const result = await worker.run(new ApiAgent(runtime), options);
  return { ...result, requests: server.requests, results: server.requests.at(-1)?.results ?? [] };
}

describe.each(['anthropic', 'openai-compatible'])('over %s', (provider) => {
  test('its tools work in the sandbox, and every mistake goes back to the model', async () => {
    const calls: [string, object, string | RegExp][] = [
      ['search', { pattern: 'o[n]e' }, 'a.txt:1:one'],
      ['edit', { path: 'a.txt', old: 'two', new: '2' }, 'must occur once'],
      ['edit', { path: 'a.txt', old: 'one\ntwo', new: '$&\n2' }, 'saved'],
      ['read', { path: 'a.txt' }, '$&\r\n2\r\ntwo\r\n'],
      ['read', { path: '../../index' }, 'not a file inside the checkout'],
      ['edit', { path: '.git/config', new: '' }, 'not a file inside the checkout'],
      ['read', { file: 'a.txt' }, 'expected string'],
      ['run', { command: 'pwd; echo "[$MODEL_KEY]"; exit 3' }, /status 3\n\/cadre\/work\n\[\]/],
      ['fly', {}, 'there is no tool fly'],
      ['file_issue', {}, 'not now'],
    ];
    const run = await runOn(
      provider,
      inTurn({ calls: calls.map(([name, input]) => [name, input]) }),
      {},
      { inputUsd: 3, outputUsd: 15 },
    );
    calls.forEach(([, , result], at) => expect(run.results[at]).toMatch(result));
    expect(run).toMatchObject({
      ending: REPORTED,
      diff: ['a.txt'],
      model: 'm',
      inputTokens: 200,
      outputTokens: 20,
    });
    expect(run.costUsd).toBeCloseTo(0.0009, 8);
    expect(JSON.stringify(run.requests[0]!.headers)).toContain(KEY);
  });

  test('the key is in no word, tool call or report', async () => {
    const run = await runOn(
      provider,
      inTurn(
        { text: ['It is ', KEY.slice(0, 9), KEY.slice(9)], calls: [['comment', { text: KEY }]] },
        { text: [`⟦report⟧ {"outcome":"done","summary":"\\u006b${KEY.slice(1)}"}`] },
      ),
    );
    expect(run.comments).toEqual([{ text: '[redacted]' }]);
    expect(run.ending).toEqual({ report: { outcome: 'done', summary: '[redacted]' } });
    expect(run.transcript).toContain('It is [redacted]');
    expect(run.transcript).not.toContain(KEY);
    expect(run.costUsd).toBeUndefined();
  });

  test('a rate limit and a failed login are outages, and a bad request is not', async () => {
    const before = Date.now();
    const limited = await runOn(provider, () => ({
      status: 429,
      message: 'Slow down',
      headers: { 'retry-after': '3600' },
    }));
    expect(limited.requests).toHaveLength(1);
    expect(limited.ending).toEqual({
      outage: {
        cause: expect.stringContaining('429'),
        until: expect.toSatisfy((until) => until >= before + 3_600_000),
      },
    });
    const refused = await runOn(provider, () => ({ status: 401, message: `Bad key ${KEY}` }));
    expect(refused.ending).toEqual({
      outage: { cause: "the model's API answered 401: Bad key [redacted]" },
    });
    const unknown = await runOn(provider, () => ({ status: 404, message: 'No such model' }));
    expect(unknown.ending).toEqual({ failure: "the model's API answered 404: No such model" });
  });
});

const run = runOn.bind(null, 'openai-compatible');
const READ: ModelReply = { calls: [['read', { path: 'big.txt' }]] };

test('a passing fault, or a short limit in mid-run, loses no work', async () => {
  const limit = { status: 429, message: 'Slow down', headers: { 'retry-after': '0.1' } };
  expect((await run(inTurn({ status: 503, message: 'Busy' }, READ, limit))).ending).toEqual(
    REPORTED,
  );
});

test('a missing key is an outage, and no call is made', async () => {
  vi.stubEnv('MODEL_KEY', '');
  expect(await run(inTurn())).toMatchObject({
    ending: { outage: { cause: expect.stringContaining('MODEL_KEY') } },
    requests: [],
  });
});

test('words without a report get one reminder', async () => {
  const { ending, requests } = await run(() => ({ text: ['I changed the file.'] }));
  expect(ending).toEqual({ failure: expect.stringContaining('no line') });
  expect(requests.map(({ prompt }) => prompt.includes('without a report'))).toEqual([false, true]);
});

test.each([
  ['counted', [100, 10], 250, 3],
  ['not counted', [0, 0], 250, 2],
] as const)(
  'the cap binds between calls when tokens are %s',
  async (_, tokens, tokenCap, wanted) => {
    let calls = 0;
    await expect(
      run(() => (calls++, { ...READ, tokens: [...tokens] }), { tokenCap }),
    ).rejects.toThrow('over the cap');
    expect(calls).toBe(wanted);
  },
);

test('a report that passes the cap still counts', async () => {
  expect(await run(inTurn(), { tokenCap: 1 })).toMatchObject({
    ending: REPORTED,
    inputTokens: 100,
  });
});

test('the context stays within its bounds, with the prompt in it', async () => {
  const { requests } = await run(
    inTurn(...Array<ModelReply>(20).fill(READ)),
    {},
    { contextTokens: 11_000 },
  );
  expect(requests).toHaveLength(21);
  for (const { prompt, results } of requests) {
    expect(prompt).toContain('The whole prompt');
    expect(results.join('').length).toBeLessThan(30_000);
  }
});

test('the guard advises, and then takes the tools away in mid-run', async () => {
  const verdicts = [
    { allowed: true, text: 'Better delegate.' },
    { allowed: false, text: 'Delegate.' },
  ];
  const guard = { refusing: false, judge: async () => verdicts.shift()! };
  const { requests, results, diff } = await run(
    inTurn(READ, { calls: [['run', { command: 'touch b' }]] }),
    { guard },
  );
  expect(results).toEqual([expect.stringMatching(/Better delegate\.$/), 'Delegate.']);
  expect(requests.map(({ tools }) => tools.includes('read'))).toEqual([true, true, false]);
  expect(diff).toEqual([]);
});

test("a refusing guard leaves only Cadre's tools", async () => {
  const guard = { refusing: true, judge: async () => ({ allowed: false, text: 'Delegate.' }) };
  const { requests, results } = await run(inTurn(READ), { guard });
  expect(requests[0]!.tools).toEqual(['comment', 'report', 'run_check', 'file_issue']);
  expect(results).toEqual(['Delegate.']);
});

test.each([
  ['time limit', { timeoutMs: 300 }],
  ['silence', { idleTimeoutMs: 300 }],
])('a model that never answers is stopped by %s', async (cause, options) => {
  expect((await run(() => new Promise(() => undefined), options)).ending).toEqual({
    failure: expect.stringContaining(cause),
  });
});
