import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ForgeAgent, type Report, type RunContext } from '@cadre/agents';
import { Bus } from '@cadre/bus';
import { type NatsServer, startNatsServer } from '@cadre/nats-server';
import { type RunningService, settingsFromEnv, startService } from '@cadre/platform';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { ModelStore, service } from './index.js';

const MODEL = 'hf:HuggingFaceTB/SmolLM2-135M-Instruct';
const dir = mkdtempSync(join(tmpdir(), 'cadre-forge-'));
const report = {
  kind: 'report',
  request: 'Trim names',
  facts: 'Names are now trimmed.',
  undone: [],
};
let server: NatsServer;
let bus: Bus;
let forge: RunningService;

function start(gpu = 'off') {
  vi.stubEnv('CADRE_FORGE_GPU', gpu);
  // Threads that share a core with other tests spend their time waiting for each other.
  vi.stubEnv('CADRE_FORGE_THREADS', '1');
  const env = { CADRE_NATS_URL: server.url, CADRE_NATS_TOKEN: server.token, CADRE_DATA_DIR: dir };
  return startService(service, settingsFromEnv({ ...env, CADRE_LOG_LEVEL: 'silent' }));
}

function run(
  task: object,
  { model = MODEL, ...more }: Partial<RunContext> & { model?: string } = {},
) {
  const context = {
    task,
    say() {},
    meter() {},
    signal: new AbortController().signal,
    timeoutMs: 100_000,
    ...more,
  };
  return new ForgeAgent(bus, { model, verdicts: false }).run(context as RunContext);
}

const failure = (cause: string) => ({ ending: { failure: expect.stringContaining(cause) } });

beforeAll(async () => {
  await new ModelStore().pull(MODEL, { onProgress() {} });
  server = await startNatsServer({ dir: join(dir, 'nats') });
  bus = await Bus.connect({ url: server.url, token: server.token, name: 'test', replicas: 1 });
  forge = await start();
}, 600_000);
afterEach(() => vi.unstubAllEnvs());
afterAll(async () => {
  await forge.stop();
  await bus.close();
  await server.stop();
  rmSync(dir, { recursive: true });
});

test("a run streams the model's words, and counts its tokens as the metrics do", async () => {
  let said = '';
  const result = await run(report, { say: (text) => (said += text) });
  const { summary } = (result.ending as { report: Report }).report;
  expect(summary).toMatch(/\w+ \w+/);
  expect(said).toContain(summary.slice(0, 10));
  expect(result.model).toBe(MODEL);

  const metrics = await (await fetch(new URL('/metrics', forge.url))).text();
  expect(metrics).toMatch(/^cadre_forge_backend_info\{backend="cpu".* 1$/m);
  expect(metrics).toMatch(/^cadre_forge_queue_depth\S* 0$/m);
  expect(metrics).toMatch(/^cadre_forge_tokens_per_second\S* (?!0$)[\d.]+$/m);
  expect(metrics).toMatch(
    new RegExp(`^cadre_forge_tokens_total\\{kind="written".* ${result.outputTokens}$`, 'm'),
  );
});

const review = {
  kind: 'review',
  purpose: 'review',
  issue: { title: 'Trim names', body: '' },
  feedback: [],
};

test('a review has a verdict, unless the change is too large to read', async () => {
  const small = await run({ ...review, diff: '-name\n+name.trim()' });
  expect(small.ending).toHaveProperty(
    'report.verdict',
    expect.stringMatching(/^(approve|request_changes)$/),
  );
  const large = await run({ ...review, diff: '+name.trim()\n'.repeat(2000) });
  expect(large).toMatchObject(failure("too large for the model's context"));
});

test('a model that cannot be had or loaded is a plain failure, and the Forge carries on', async () => {
  const model = join(dir, 'broken.gguf');
  expect(await run(report, { model })).toMatchObject(failure('there is no model at'));
  const { path } = await new ModelStore().pull(MODEL, { onProgress() {} });
  writeFileSync(model, readFileSync(path).subarray(0, 5_000_000));
  expect(await run(report, { model })).toMatchObject(failure('cannot load the model'));
  expect((await run(report)).ending).toHaveProperty('report');
});

test("a cancel rejects with its reason, and running out of time is the member's failure", async () => {
  const stop = new AbortController();
  await expect(
    run(report, { say: () => stop.abort(new Error('enough')), signal: stop.signal }),
  ).rejects.toThrow('enough');
  const long = { ...report, facts: 'One more issue was done. '.repeat(100) };
  expect(await run(long, { timeoutMs: 0 })).toMatchObject(failure('time limit'));
});

test('a GPU that is asked for and missing stops the start', async () => {
  const absent = process.platform === 'darwin' ? 'cuda' : 'metal';
  await expect(start(absent)).rejects.toThrow(`CADRE_FORGE_GPU asks for ${absent}`);
  await expect(start('yes')).rejects.toThrow('CADRE_FORGE_GPU');
});

test('a Forge that stops in the middle of a job is unavailable, which costs the member nothing', async () => {
  let stopped: Promise<void> | undefined;
  const long = { ...report, facts: 'Another change has landed. '.repeat(140) };
  const say = () => (stopped ??= forge.stop());
  await expect(run(long, { say })).rejects.toMatchObject({ code: 'unavailable' });
  await stopped;
});
