import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tier } from '@cadre/contracts';
import { SERVICE_NAMES, type ServiceName } from '@cadre/domain';
import { ModelStore } from '@cadre/forge';
import { startNatsServer, type NatsServer } from '@cadre/nats-server';
import { startModelServer, writeFiles, type ModelServer } from '@cadre/testing';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { eventually, TestClient } from '../support/client.js';
import { ADMIN_TOKEN, serve, type Served } from '../support/processes.js';
import { script } from '../support/scripts.js';
import { PATIENTLY, TestWorkspace } from '../support/workspace.js';
import { FILES, startPrometheus, type Prometheus } from './prometheus.js';

const SMALLEST_MODEL = 'hf:HuggingFaceTB/SmolLM2-135M-Instruct';
const MATH = 'function add(first, second) {\n  const sum = first - second;\n  return sum;\n}\n';
const WORKSPACE = 'observed';
const MANUAL = join(import.meta.dirname, '../../docs/monitoring.md');

const QUERIES = readdirSync(join(FILES, 'dashboards')).flatMap((file) => {
  const panels: { title: string; targets: { expr: string; legendFormat: string }[] }[] = JSON.parse(
    readFileSync(join(FILES, 'dashboards', file), 'utf8'),
  ).panels;
  return panels.flatMap(({ title, targets }) =>
    targets.map(({ expr, legendFormat }) => ({
      panel: `${file.replace('.json', '')}: ${title}`,
      legend: legendFormat,
      query: expr.replaceAll('$job', 'cadre').replace(/\$__range|\$window/g, '1h'),
    })),
  );
});

const workspace = new TestWorkspace();
const issues: string[] = [];
let services: Served[] = [];
let nats: NatsServer;
let model: ModelServer;
let prometheus: Prometheus;
let api: TestClient;

const named = (name: ServiceName) => services.find((service) => service.name === name)!;
const metricsOf = async ({ url }: Served) => (await fetch(`${url}/metrics`)).text();
const shown = (title: string) =>
  prometheus.values(QUERIES.find(({ panel }) => panel === title)!.query);

function start(name: ServiceName, folder: string = name) {
  return serve(name, join(workspace.root, folder), nats, {
    MODEL_KEY: 'key-of-the-tests',
    CADRE_AUDIT_KEY_FILE: join(workspace.root, 'audit-key.pem'),
  });
}

/** The engineer is on a priced API, behind the real Forge. */
async function configure() {
  const source = (name: string, check: string) => {
    const files = {
      'limits.js': 'const MAX_USERS = 10;\n',
      'math.js': MATH,
    };
    return [name, { repo: workspace.repository(name, files).path, check }];
  };
  workspace.configure({
    workspace: WORKSPACE,
    autonomy: 'high',
    approvers: ['owner'],
    routing: { local: 'forge' },
    sources: Object.fromEntries([
      source('easy', 'true'),
      // Whatever the Forge does to the file fails this check.
      source('hard', `printf %s '${MATH}' | cmp - math.js`),
      source('tiered', 'true'),
    ]),
  });
  const config = parse(readFileSync(join(workspace.dir, 'cadre.yaml'), 'utf8'));
  config.runtimes.forge = { type: 'forge', model: SMALLEST_MODEL };
  config.runtimes.hosted = {
    type: 'api',
    provider: 'openai-compatible',
    base_url: `${model.url}/v1`,
    model: 'test-model',
    api_key_env: 'MODEL_KEY',
    prices: { input: 100, output: 500 },
  };
  writeFiles(workspace.dir, {
    'cadre.yaml': stringify(config),
    'team/dev.md': '---\nrole: engineer\nruntime: hosted\n---\n',
  });
  await workspace.json('apply');
}

/** Three issues land: by the Forge, after an escalation, and after a review sent it back. Two wait. */
async function work() {
  const strict = script({
    review: ({ run }) =>
      run.diff!.match(/A note/g)!.length === 1 ? { verdict: 'request_changes' } : {},
  });
  const land = async (title: string, body: string, draft: object) => {
    const id = await api.create(title, body, draft);
    issues.push(id);
    await api.atGate(id);
    await api.approve(id);
    await api.until(id, 'done');
  };
  await Promise.all([
    land('Change MAX_USERS to 20.', '', { source: 'easy' }),
    land('Mend add in math.js', '', { source: 'hard' }),
    land('Write a note', strict, { source: 'tiered', tier: Tier.PREMIUM }),
  ]);
  issues.push(await api.create('Some day', '', { source: 'easy', backlog: true }));
  issues.push(await api.create('Write more', '', { source: 'easy', tier: Tier.PREMIUM }));
  await api.atGate(issues.at(-1)!);
}

beforeAll(async () => {
  await new ModelStore().pull(SMALLEST_MODEL, { onProgress() {} });
  prometheus = await startPrometheus(join(workspace.root, 'prometheus'));
  model = await startModelServer(({ results }) => ({
    calls: [
      results.length === 0
        ? ['edit', { path: `note-${model.requests.length}.txt`, new: 'A note.\n' }]
        : ['report', { outcome: 'done', summary: 'Done.' }],
    ],
  }));
  nats = await startNatsServer({ dir: join(workspace.root, 'nats') });
  services = await Promise.all(SERVICE_NAMES.map((name) => start(name)));
  prometheus.scrape(services);
  api = new TestClient(named('gateway').grpc, ADMIN_TOKEN, WORKSPACE);
  Object.assign(workspace.env, { CADRE_URL: named('gateway').grpc, CADRE_TOKEN: ADMIN_TOKEN });
  await Promise.all([configure(), start('projector', 'spare').then((one) => services.push(one))]);
  prometheus.scrape(services);
  await eventually(async () => {
    expect(await prometheus.values('count(cadre_ready == 1)')).toEqual([services.length]);
    expect(await prometheus.values('cadre_issues_filed_total')).toEqual([0, 0]);
    expect(await prometheus.values('sum(cadre_spent_dollars_total)')).toEqual([0]);
  });
  await work();
}, 600_000);

afterAll(async () => {
  await Promise.all([prometheus?.stop(), ...services.map((service) => service.stop())]);
  model?.[Symbol.dispose]();
  await nats?.stop();
  workspace.remove();
});

test('every dashboard query gives numbers, with the labels that its legend names', async () => {
  const unanswered = async () => {
    const left: string[] = [];
    for (const { panel, legend, query } of QUERIES) {
      const labels = legend.match(/(?<=\{\{)\w+/g) ?? [];
      const series: { metric: object; value: [number, string] }[] = (
        await prometheus.ask('query', { query })
      ).result;
      const isNumber = series.some(({ value }) => Number.isFinite(Number(value[1])));
      if (!isNumber || series.some(({ metric }) => labels.some((label) => !(label in metric))))
        left.push(`${panel}, ${legend}`);
    }
    return left;
  };
  expect(QUERIES.length).toBeGreaterThan(50);
  await expect.poll(unanswered, { ...PATIENTLY, interval: 1_000 }).toEqual([]);
});

test('the figures are exact with two projectors, and after a rebuild and a new one', async () => {
  const { total } = await api.workspaces.getUsage({});
  expect(total!.costUsd).toBeGreaterThan(0);
  const expected = {
    'flow: Done': 3,
    'flow: Unfinished': 2,
    'flow: Waiting for a person': 1,
    'flow: Rework per issue': 1 / 3,
    'cost: Spent': total!.costUsd!,
    'cost: Tokens': total!.tokens!,
    'cost: Runs with no price': total!.unpricedRuns,
    'cost: Local share': 1 / 5,
    'cost: Escalations': 1,
    'health: Services ready': 10,
    'health: Parked commits': 0,
  };
  const areRight = async () => {
    for (const [panel, value] of Object.entries(expected))
      await expect
        .poll(() => shown(panel), { ...PATIENTLY, message: panel })
        .toEqual([expect.closeTo(value, 6)]);
  };
  await areRight();

  const old = named('projector');
  await old.stop('SIGKILL');
  await workspace.json('audit', 'rebuild');
  services = [...services.filter((each) => each !== old), await start('projector', 'fresh')];
  prometheus.scrape(services);
  const fresh = `cadre_issues_filed_total{instance="${new URL(services.at(-1)!.url).host}"}`;
  await expect.poll(() => prometheus.values(fresh), PATIENTLY).toEqual([5]);
  expect(await prometheus.values(`min_over_time(${fresh}[1h])`)).toEqual([5]);
  await areRight();
});

test('every metric that an alert names has samples, and no alert fires', async () => {
  const { groups } = await prometheus.ask('rules');
  const rules: { query: string; health: string; state: string }[] = groups[0].rules;
  const selectors = rules.flatMap(({ query }) => query.match(/\w+\{.*?\}/g) ?? []);
  expect(selectors.length).toBeGreaterThan(rules.length);
  // No call has failed through a fault of Cadre's.
  for (const selector of new Set(selectors.map((each) => each.replace(/code=~".*?",?/, ''))))
    await expect
      .poll(() => prometheus.values(selector), { ...PATIENTLY, message: selector })
      .not.toEqual([]);
  expect(rules.filter(({ health, state }) => health !== 'ok' || state === 'firing')).toEqual([]);
});

test.each(SERVICE_NAMES)('promtool passes the metrics of the %s', async (name) => {
  const input = await metricsOf(named(name));
  expect(input).toContain(`cadre_ready{service="${name}"} 1`);
  await execa({ input })`promtool check metrics`;
});

test('no label names an issue, a user, a member, a source or a workspace', async () => {
  const labels = (await Promise.all(services.map(metricsOf))).join('').match(/(?<==").*?(?=")/g)!;
  const names = new RegExp(`\\b(${[...issues, 'owner', 'dev', 'tiered', WORKSPACE].join('|')})\\b`);
  expect(labels.filter((value) => names.test(value))).toEqual([]);
});

test('the manual lists exactly the metrics that are served', async () => {
  const served = (await Promise.all(services.map(metricsOf)))
    .join('')
    .match(/(?<=TYPE )cadre_\w+/g);
  const listed = readFileSync(MANUAL, 'utf8').match(/(?<=^\| `)cadre_\w+/gm);
  expect([...new Set(served)].sort()).toEqual(listed?.sort());
});
