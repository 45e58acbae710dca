import { createRequire } from 'node:module';
import { create } from '@bufbuild/protobuf';
import { AcpRuntimeSchema } from '@cadre/contracts';
import {
  startModelServer,
  TestRepository,
  type ModelReply,
  type ModelRequest,
} from '@cadre/testing';
import { beforeEach, expect, test, vi } from 'vitest';
import { TestWorker, type RunOptions } from '../test-run.test-support.js';
import { AcpAgent } from './acp-agent.js';

const GEMINI = createRequire(import.meta.url).resolve('@google/gemini-cli/bundle/gemini.js');
const DONE: ModelReply = { text: ['⟦report⟧ {"outcome": "done"}'] };

let worker: TestWorker;
beforeEach(() => {
  vi.stubEnv('GEMINI_API_KEY', 'key-of-the-tests-0123');
  worker = new TestWorker();
  TestRepository.create(worker.source, { 'a.txt': 'one\n' });
  return () => worker[Symbol.asyncDispose]();
});

async function run(script: (request: ModelRequest) => ModelReply, options: RunOptions = {}) {
  using server = await startModelServer(script);
  const runtime = create(AcpRuntimeSchema, {
    profile: 'gemini',
    command: [process.execPath, GEMINI, '--acp', '-m', 'gemini-2.5-flash'],
    env: ['GEMINI_API_KEY'],
    variables: { GOOGLE_GEMINI_BASE_URL: server.url },
    network: [`127.0.0.1:${server.port}`],
  });
  return { ...(await worker.run(new AcpAgent(runtime), options)), requests: server.requests };
}

test('Gemini CLI counts its tokens, and resumes its session', async () => {
  const first = await run(() => DONE, { prompt: 'The first prompt' });
  expect(first).toMatchObject({
    ending: { report: {} },
    inputTokens: 100,
    outputTokens: 10,
    model: expect.stringContaining('gemini'),
  });
  const second = await run(() => DONE, { prompt: 'The second prompt' });
  expect(second.requests[0]!.prompt, second.transcript).toMatch(/first prompt[^]*second prompt/);
});

test("under the guard, Gemini CLI offers its model Cadre's tools only", async () => {
  const guard = { refusing: true, judge: async () => ({ allowed: false, text: 'Delegate.' }) };
  const calls: ModelReply = {
    calls: [
      ['run_shell_command', { command: 'touch b' }],
      ['mcp_cadre_comment', { text: 'Hello' }],
    ],
  };
  const { requests, comments, diff, transcript } = await run(
    ({ results }) => (results.length > 0 ? DONE : calls),
    { guard },
  );
  expect(requests[0]!.tools.sort(), transcript).toEqual(
    ['comment', 'file_issue', 'report', 'run_check'].map((name) => `mcp_cadre_${name}`),
  );
  expect({ comments, diff }).toEqual({ comments: [{ text: 'Hello' }], diff: [] });
});

test("Gemini CLI's exhausted quota is an outage", async () => {
  const before = Date.now();
  const { ending } = await run(() => ({
    status: 429,
    message: 'Quota exceeded. Please retry in 3600s.',
  }));
  expect(ending).toMatchObject({
    outage: { until: expect.toSatisfy((until) => until >= before + 3_600_000) },
  });
});
