import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ForgeJob, ForgeQueue } from '@cadre/agents';
import { Bus } from '@cadre/bus';
import { type Issue, MessageKind, nameOf, RunKind, RunOutcome, Tier } from '@cadre/contracts';
import { SERVICE_NAMES, type ServiceName } from '@cadre/domain';
import { ModelStore } from '@cadre/forge';
import { type NatsServer, startNatsServer } from '@cadre/nats-server';
import { writeFiles } from '@cadre/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { eventually, TestClient } from '../support/client.js';
import { ADMIN_TOKEN, serve, type Served } from '../support/processes.js';
import { script } from '../support/scripts.js';
import { TestWorkspace } from '../support/workspace.js';

const SMALLEST_MODEL = 'hf:HuggingFaceTB/SmolLM2-135M-Instruct';
const BROKEN = 'function add(a, b) {\n  return a - b;\n}\n';

const host = new TestWorkspace();
const folders = [host];
const services = new Map<ServiceName, Served>();
let nats: NatsServer;
let forge: ScriptedForge;

/** A Forge on the real queue. A word in the issue's title says what its model does. */
class ScriptedForge {
  readonly asked: string[] = [];
  private readonly stopped = new AbortController();

  private constructor(private readonly bus: Bus) {}

  static async start() {
    const bus = await Bus.connect({ url: nats.url, token: nats.token, name: 'test', replicas: 1 });
    const forge = new ScriptedForge(bus);
    const queue = new ForgeQueue(bus);
    const { signal } = forge.stopped;
    await queue.join(signal);
    const work = async () => {
      while (!signal.aborted) await queue.take((job) => forge.answer(job), signal);
    };
    // Each loop is one instance, so a job that stalls holds up no other.
    for (let instance = 0; instance < 3; instance++) work().catch(() => undefined);
    return forge;
  }

  /** To the bus, a closed connection is a dead process. */
  async kill() {
    await this.bus.connection.close();
    this.stopped.abort();
  }

  hasBeenAsked(word: string) {
    return this.asked.some((prompt) => prompt.includes(word));
  }

  private async answer({ request, send, signal }: ForgeJob) {
    const prompt = request.turns.join('\n');
    this.asked.push(prompt);
    send({ case: 'started', value: { model: 'scripted' } });
    if (prompt.includes('stall') && this === firstForge)
      return new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve()));
    if (prompt.includes('huge')) {
      const message = "too large for the model's context";
      return send({ case: 'refused', value: { code: 'over_limit', message } });
    }
    const result = /wrong|stall/.test(prompt)
      ? 'WRONG'
      : prompt.includes('idle')
        ? 'a - b'
        : 'a + b';
    const text = request.grammar
      ? 'Yes'
      : request.prefill.endsWith('function add')
        ? `(a, b) {\n  return ${result};\n}`
        : 'Mend add';
    send({ case: 'finished', value: { text } });
  }
}
let firstForge: ScriptedForge;

async function start(name: ServiceName) {
  services.set(name, await serve(name, join(host.root, name), nats));
}

beforeAll(async () => {
  await new ModelStore().pull(SMALLEST_MODEL, { onProgress() {} });
  nats = await startNatsServer({ dir: join(host.root, 'nats') });
  await Promise.all(SERVICE_NAMES.filter((name) => name !== 'forge').map(start));
  firstForge = forge = await ScriptedForge.start();
}, 600_000);

afterAll(async () => {
  await Promise.all([...services.values()].map((service) => service.stop()));
  await forge.kill();
  await nats.stop();
  for (const folder of folders) folder.remove();
});

/** A workspace whose `dev` is on a premium runtime, with a source for each name. */
async function open(names: string[], { routing = {}, source = {}, reviewed = false } = {}) {
  const workspace = new TestWorkspace();
  const name = `forge-${folders.push(workspace)}`;
  const { grpc } = services.get('gateway')!;
  Object.assign(workspace.env, { CADRE_URL: grpc, CADRE_TOKEN: ADMIN_TOKEN });
  const files = { 'math.js': BROKEN, 'limits.js': 'const MAX_USERS = 10;\n' };
  const repos = Object.fromEntries(names.map((each) => [each, workspace.repository(each, files)]));
  const check = '! grep WRONG math.js';
  const sources = names.map((each) => [each, { repo: repos[each]!.path, check, ...source }]);
  workspace.configure(
    {
      workspace: name,
      autonomy: 'high',
      sources: Object.fromEntries(sources),
      routing: { local: 'forge', ...routing },
    },
    { ceo: 'ceo', dev: 'engineer', ...(reviewed && { reviewer: 'code-reviewer' }) },
  );
  const config = parse(readFileSync(join(workspace.dir, 'cadre.yaml'), 'utf8'));
  config.runtimes.forge = { type: 'forge', model: SMALLEST_MODEL };
  writeFiles(workspace.dir, { 'cadre.yaml': stringify(config) });
  await workspace.json('apply');
  return { workspace, repos, api: new TestClient(grpc, ADMIN_TOKEN, name) };
}

/** The premium runtime mends the file, and notes there what it was told. */
const PREMIUM = script({
  execute: ({ run, write }) => write('math.js', JSON.stringify(run.feedback).toLowerCase()),
});
const PREMIUM_FAILS = script({ execute: () => ({ outcome: 'failed', summary: 'Beyond me.' }) });

/** `forge failed`, `script done (escalation)`, and so on. */
function executions({ runs }: Issue) {
  return runs
    .filter(({ kind }) => kind === RunKind.EXECUTE)
    .map(({ runtime, outcome, escalation }) =>
      [runtime, outcome ? nameOf(RunOutcome, outcome) : 'live', escalation && '(escalation)']
        .filter(Boolean)
        .join(' '),
    );
}

describe.concurrent('local first', () => {
  test('the Forge does easy work, and premium takes a high risk or tier with no escalation', async () => {
    const { api, repos } = await open(['easy', 'risky', 'tiered']);
    const [easy, ...direct] = await Promise.all(
      [
        api.create('Mend add', PREMIUM, { source: 'easy' }),
        api.create('Mend add for payments', PREMIUM, { source: 'risky' }),
        api.create('Mend add', PREMIUM, { source: 'tiered', tier: Tier.PREMIUM }),
      ].map(async (id) => executions(await api.until(await id, 'done'))),
    );
    expect(easy).toEqual(['forge done']);
    expect(repos.easy!.read('math.js')).toBe(BROKEN.replace('-', '+'));
    expect(direct).toEqual([['script done'], ['script done']]);
  });

  test.for([{ require_approval_for_local: true }, { max_local_risk: 'low' }])(
    'with %j premium takes it directly',
    async (routing) => {
      const { api } = await open(['app'], { routing });
      const id = await api.create('Refactor add', PREMIUM);
      expect(executions(await api.until(id, 'done'))).toEqual(['script done']);
    },
  );

  test('no valid edit, a failing check and too much to read each escalate, with the cause', async () => {
    const causes = { idle: 'changed nothing', wrong: 'the check failed', huge: 'too large' };
    const { api, repos } = await open(Object.keys(causes));
    const escalates = async ([source, cause]: [string, string]) => {
      const id = await api.create(`Mend add, ${source}`, PREMIUM, { source });
      const issue = await api.until(id, 'done');
      expect(executions(issue)).toEqual(['forge failed', 'script done (escalation)']);
      expect(repos[source]!.read('math.js')).toContain(cause);
    };
    await Promise.all(Object.entries(causes).map(escalates));
  });

  test("an escalation that fails blocks the issue, and a user's retry starts a new life", async () => {
    const { api } = await open(['app']);
    const id = await api.create('Mend add, idle', PREMIUM_FAILS);
    const life = ['forge failed', 'script failed (escalation)'];
    const issue = await api.until(id, 'blocked needs_help');
    expect(executions(issue)).toEqual(life);
    expect(issue.comments.at(-1)!.text).toContain('The one escalation failed too');

    await api.issues.retryIssue({ id });
    await eventually(async () =>
      expect(executions(await api.show(id))).toEqual([...life, ...life]),
    );
    await api.until(id, 'blocked needs_help');
  });

  test('a fix round after an escalation gets no second one', async () => {
    const { api } = await open(['app'], { reviewed: true });
    const body = script({
      execute: ({ read, write }) => write('math.js', `${read('math.js')}// More.\n`),
      review: () => ({ verdict: 'request_changes', summary: 'Again.' }),
    });
    const issue = await api.until(await api.create('Mend add, idle', body), 'blocked needs_help');
    expect(executions(issue)).toEqual(['forge failed', 'script done (escalation)', 'forge failed']);
    expect(issue.comments.at(-1)!.text).toContain('the one escalation is spent');
  });

  test('with premium_fallback off the issue is blocked, and says why', async () => {
    const { api } = await open(['app'], { routing: { premium_fallback: false } });
    const issue = await api.until(
      await api.create('Mend add, idle', PREMIUM),
      'blocked needs_help',
    );
    expect(executions(issue)).toEqual(['forge failed']);
    expect(issue.comments.at(-1)!.text).toContain('premium_fallback is off');
  });

  test('no run on a local_only source is premium, whatever its risk and however it ends', async () => {
    const { api } = await open(['app'], { source: { local_only: true }, reviewed: true });
    const failing = await api.create('Mend add for payments, idle', PREMIUM, {
      tier: Tier.PREMIUM,
    });
    const blocked = await api.until(failing, 'blocked needs_help');
    expect(new Set(executions(blocked))).toEqual(new Set(['forge failed']));
    expect(blocked.runs.length).toBeGreaterThan(1);

    const { chat, epic, children } = await api.plan('Mend add in math.js');
    const parked = await api.until(children[0], 'in_review human_review');
    expect(parked.reviews).toMatchObject([{ advice: true }]);
    await api.approve(parked.id);
    await api.told(chat, MessageKind.REPORT);
    const runs = [...(await api.chats.getPlan({ id: epic })).plan!.runs, ...parked.runs];
    expect(runs.map(({ kind, runtime }) => `${nameOf(RunKind, kind)} ${runtime}`)).toEqual(
      ['plan', 'report', 'execute', 'review'].map((kind) => `${kind} forge`),
    );
  });
});

test('a Forge that dies in mid-job, and then an executor in mid-escalation, give one escalation', async () => {
  const { api, workspace } = await open(['app']);
  const body = script({
    execute: async ({ until, write }) => {
      await until('restarted');
      write('math.js', 'mended\n');
    },
  });
  const id = await api.create('Mend add, stall', body);
  await eventually(() => expect(forge.hasBeenAsked('stall')).toBe(true));
  const dying = forge;
  forge = await ScriptedForge.start();
  await dying.kill();

  await eventually(async () =>
    expect(executions(await api.show(id))).toContain('script live (escalation)'),
  );
  await services.get('executor')!.stop('SIGKILL');
  workspace.signal('restarted');
  await start('executor');
  expect(executions(await api.until(id, 'done'))).toEqual([
    'forge interrupted',
    'forge failed',
    'script interrupted (escalation)',
    'script done',
  ]);
});

test('the real Forge takes an issue to a commit with the smallest model', async () => {
  await forge.kill();
  await start('forge');
  const { api, repos } = await open(['app']);
  const issue = await api.until(await api.create('Change MAX_USERS to 20.', ''), 'done');
  expect(executions(issue)).toEqual(['forge done']);
  expect(repos.app!.read('limits.js')).toBe('const MAX_USERS = 20;\n');
  expect(repos.app!.git('log', '-1')).toContain(`Model: ${SMALLEST_MODEL}`);
});
