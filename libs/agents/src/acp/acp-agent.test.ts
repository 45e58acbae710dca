import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { AcpRuntimeSchema, MemberSchema, SandboxMode } from '@cadre/contracts';
import { TestRepository } from '@cadre/testing';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { TestWorker, type RunOptions } from '../test-run.test-support.js';
import { AcpAgent } from './acp-agent.js';

const KEY = 'key-of-the-tests-0123';
const AGENT = [process.execPath, join(import.meta.dirname, 'fixtures/agent.mjs')];

let worker: TestWorker;
beforeEach(() => {
  vi.stubEnv('AGENT_KEY', KEY);
  worker = new TestWorker();
  TestRepository.create(worker.source, { 'a.txt': 'one\n' });
  return () => worker[Symbol.asyncDispose]();
});

/** `body` is a turn of the scripted agent. */
function run(body: string, options: RunOptions = {}, command = AGENT) {
  const prompt = `async ({ fs, sessions, prompts, update, say, resumed, cancelled, report, ask, call }) => { ${body} }`;
  return worker.run(new AcpAgent(create(AcpRuntimeSchema, { command, env: ['AGENT_KEY'] })), {
    prompt,
    ...options,
  });
}
const done = (summary: unknown) => ({ report: { outcome: 'done', summary } });

test.each([SandboxMode.AUTO, SandboxMode.NONE])(
  'tools work through the stdio bridge, with no secret (sandbox %s)',
  async (mode) => {
    const result = await run(
      `const key = process.env.AGENT_KEY;
    say(key.slice(0, 5)); say(key.slice(5)); console.error(key, process.env.CADRE_MCP_TOKEN);
    update({ sessionUpdate: 'tool_call', toolCallId: '1', title: 'echo ' + key });
    fs.writeFileSync('b.txt', '');
    await call('comment', { text: key });
    const results = [await call('run_check'), await call('file_issue'), await call('comment', {})];
    const stranger = await fetch(process.env.CADRE_MCP_URL, { method: 'POST', headers: { authorization: 'Bearer x' } });
    await call('report', { outcome: 'done', summary: [...results.map((each) => each.isError), results[1].content[0].text, stranger.status, key].join() });`,
      { mode },
    );
    expect(result).toMatchObject({
      ending: done('false,true,true,not now,401,[redacted]'),
      comments: [{ text: '[redacted]' }],
      diff: ['b.txt'],
    });
    expect(result.transcript).toContain('[redacted] [redacted]');
    expect(result.transcript).toContain('> echo [redacted]');
    expect(result.transcript).not.toContain(KEY);
  },
);

describe('the guard', () => {
  const refusing = { refusing: true, judge: async () => ({ allowed: false, text: 'Delegate.' }) };

  test("answers permission requests, except for Cadre's tools", async () => {
    const asking = `report([await ask({ title: 'ls', kind: 'execute' }), await ask({ title: 'mcp__cadre__comment', kind: 'other' }), await ask({ title: 'cadre_report', kind: 'execute' })])`;
    expect((await run(asking)).ending).toEqual(done('allow_once,allow_once,allow_once'));
    expect((await run(asking, { guard: refusing })).ending).toEqual(
      done('reject_once,allow_once,reject_once'),
    );
  });

  test("gives its advice with the next of Cadre's answers", async () => {
    const guard = {
      refusing: false,
      judge: async () => ({ allowed: true, text: 'Better delegate.' }),
    };
    const { ending } = await run(
      `await ask({ title: 'ls', kind: 'execute' }); report((await call('comment', { text: '' })).content[0].text)`,
      { guard },
    );
    expect(ending).toEqual(done('comment is done\n\nBetter delegate.'));
  });

  test('cancels the turn of an agent that does not ask, and says why', async () => {
    const { ending } = await run(
      `if (prompts.length > 1) return void report(prompts[1]);
      update({ sessionUpdate: 'tool_call', toolCallId: '1', title: 'ls', kind: 'execute', status: 'in_progress' });
      await cancelled(); return { stopReason: 'cancelled' };`,
      { guard: refusing },
    );
    expect(ending).toEqual(done(expect.stringMatching(/^Delegate\./)));
  });
});

describe('usage', () => {
  const costing = (amount: number) =>
    `update({ sessionUpdate: 'usage_update', used: 50, size: 900, cost: { amount: ${amount}, currency: 'USD' } });
    report(''); return { usage: { totalTokens: 130, inputTokens: 20, cachedReadTokens: 100, outputTokens: 10 } };`;

  test('is what the agent counts, less what a resumed session had cost', async () => {
    expect(await run(costing(2))).toMatchObject({ inputTokens: 120, outputTokens: 10, costUsd: 2 });
    expect(await run(costing(5))).toMatchObject({ costUsd: 3 });
  });

  test('is unknown when the agent tells nothing', async () => {
    expect(await run(`report('')`)).toMatchObject({ inputTokens: undefined, costUsd: undefined });
  });

  test('that is told only after the report stops nothing', async () => {
    expect(await run(costing(2), { tokenCap: 100 })).toMatchObject({
      ending: done(''),
      inputTokens: 120,
    });
  });

  test('stops a turn that passes its cap', async () => {
    const endless = `for (let id = 0; id < 20; id++) {
      update({ sessionUpdate: 'usage_update', used: 100, size: 900 });
      update({ sessionUpdate: 'tool_call', toolCallId: String(id), title: 'ls', status: 'completed' });
    } await cancelled();`;
    await expect(run(endless, { tokenCap: 1_000 })).rejects.toThrow('over the cap');
  });
});

test.each([
  [
    `throw { code: -32000, message: 'Authentication required' }`,
    { outage: { cause: 'Authentication required' } },
  ],
  [`throw { message: 'usage limit reached|4000000000' }`, { outage: { until: 4e12 } }],
  [`say('Quota exceeded. It resets at 2096-10-02T07:06:40Z')`, { outage: { until: 4e12 } }],
  [
    `update({ sessionUpdate: 'usage_update', used: 0, size: 1, _meta: { '_claude/rateLimit': { status: 'rejected', resetsAt: 4e9 } } })`,
    { outage: { until: 4e12 } },
  ],
  [
    `console.error('Error: insufficient_quota'); process.exit(0)`,
    { outage: { cause: 'Error: insufficient_quota' } },
  ],
  [`throw { message: 'Broken' }`, { failure: 'the agent failed: Broken' }],
  [
    `report('too soon'); console.error('Crash'); process.exit(2)`,
    { failure: expect.stringMatching(/status 2\nCrash/) },
  ],
  [`say('I made the edit.')`, { failure: expect.stringContaining('no line') }],
  [`return { stopReason: 'refusal' }`, { failure: 'the agent stopped with refusal' }],
  [`if (prompts.length > 1) report('when reminded')`, done('when reminded')],
])('the turn %s', async (body, ending) => {
  expect((await run(body)).ending).toMatchObject(ending);
});

test.each([
  ['time limit', { timeoutMs: 500 }, AGENT],
  ['silence', { idleTimeoutMs: 500 }, AGENT],
  ['no such program', {}, ['no-such-agent']],
])('an agent that gives no answer fails with: %s', async (cause, options, command) => {
  expect((await run('await cancelled()', options, command)).ending).toEqual({
    failure: expect.stringContaining(cause),
  });
});

describe('a saved session', () => {
  const telling = `report(resumed() ?? 'fresh')`;

  test('is resumed without its secrets or links, by that member in that conversation only', async () => {
    await run(
      `fs.writeFileSync(sessions + '/login', process.env.AGENT_KEY); fs.symlinkSync('/etc', sessions + '/link'); report('')`,
    );
    for (const other of [
      { workspace: 'other' },
      { conversation: 'two' },
      { member: create(MemberSchema, { id: 'web' }) },
    ])
      expect((await run(telling, other)).ending).toEqual(done('fresh'));
    const { ending, transcript } = await run(telling);
    expect(ending).toEqual(done('session'));
    expect(transcript).not.toContain('a replay');
  });

  test('that no longer exists gives one fresh start with the whole prompt', async () => {
    await run(`fs.rmSync(sessions + '/session'); report('')`);
    const { ending, transcript } = await run(
      `report([resumed() ?? 'fresh', prompts.length, prompts[0].slice(0, 5)])`,
    );
    expect(ending).toEqual(done('fresh,1,async'));
    expect(transcript.match(/starts afresh/g)).toHaveLength(1);
  });
});
