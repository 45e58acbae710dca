import { homedir } from 'node:os';
import { join } from 'node:path';
import { Autonomy, Delivery, RiskLevel, SandboxMode, SourceRole } from '@cadre/contracts';
import { DEFAULT_SETTINGS, DEFAULT_SHARED_PATHS } from '@cadre/domain';
import { expect, test } from 'vitest';
import { card, load, root, SETTINGS } from './workspace-folder.test-support.js';

test('every default is filled in', async () => {
  const { name, config } = await load();
  expect(name).toBe('acme');
  expect({ ...config, approvers: [], sources: [], runtimes: [], members: [] }).toEqual(
    DEFAULT_SETTINGS,
  );
  expect(config.sources).toMatchObject([
    { repo: join(root, 'api'), sharedPaths: DEFAULT_SHARED_PATHS, replacesApprovers: false },
  ]);
});

test('every key reaches the config', async () => {
  const { config } = await load({
    'cadre.yaml': `autonomy: high
delegation: { max_depth: 2, max_waiting_on: 4 }
budgets: { run: { usd: 2.50, tokens: 1000 }, epic: { usd: 20 }, month: { usd: 30 } }
actions:
  Ship: { source: api, command: ./ship, secrets: [SHIP_KEY], network: [d.example.com], approvers: [Lee], members: [CEO] }
approvers: [Dana, user:dana, group:ops:2, member:CEO]
approver_rules: [{ paths: [./db/], min_risk: high, source: api, approvers: [lee] }]
requester_may_approve: no
plan_approval: true
sandbox: none
sources:
  API:
    repo: git@example.com:acme/api.git
    branch: 1.10
    primary: true
    role: docs
    setup: npm ci
    check: true
    network: [A.example.com]
    check_network: [b.example.com]
    secrets: [NPM_TOKEN]
    env: { PORT: 0800, ci: true }
    mounts: [~/sdk]
    shared_paths: []
    approvers: []
    regenerate: make
    generated: ["gen/**"]
    delivery: push
    concurrency: exclusive
    local_only: true
    cache: [~/.m2/]
    image: runner:1
runtimes:
  forge: { type: forge, model: ../m.gguf, verdicts: true }
  script: { type: command, command: [node, ../a.mjs, lib/b, 3], env: [KEY], network: [c.example.com], mounts: [..] }
routing: { local: forge, max_local_risk: low, require_approval_for_local: true, premium_fallback: false }
risk: { paths: [ledger], words: [tax] }
review: { max_levels: 1, max_rounds: 4, remind_after: 2d }
runs: { max_parallel: 5, max_attempts: 6, timeout: 1.5h, idle_timeout: 7s, setup_timeout: 1m, check_timeout: 500ms, check_retries: 0 }
`,
  });
  expect(config).toEqual({
    autonomy: Autonomy.HIGH,
    approvers: ['dana', 'group:ops:2', 'member:ceo'],
    approverRules: [
      { paths: ['db/**'], minRisk: RiskLevel.HIGH, source: 'API', approvers: ['lee'] },
    ],
    requesterMayApprove: false,
    planApproval: true,
    sandbox: SandboxMode.NONE,
    sources: [
      {
        name: 'API',
        repo: 'git@example.com:acme/api.git',
        branch: '1.10',
        primary: true,
        role: SourceRole.DOCS,
        setup: 'npm ci',
        check: 'true',
        network: ['a.example.com'],
        checkNetwork: ['b.example.com'],
        secrets: ['NPM_TOKEN'],
        env: { PORT: '0800', ci: 'true' },
        mounts: [join(homedir(), 'sdk')],
        sharedPaths: [],
        approvers: [],
        replacesApprovers: true,
        regenerate: 'make',
        generated: ['gen/**'],
        exclusive: true,
        localOnly: true,
        cache: ['.m2'],
        delivery: Delivery.PUSH,
        image: 'runner:1',
      },
    ],
    runtimes: [
      {
        name: 'forge',
        kind: { case: 'forge', value: { model: join(root, 'm.gguf'), verdicts: true } },
      },
      {
        name: 'script',
        kind: {
          case: 'command',
          value: {
            command: ['node', join(root, 'a.mjs'), 'lib/b', '3'],
            env: ['KEY'],
            network: ['c.example.com'],
            mounts: [root],
          },
        },
      },
    ],
    members: [expect.objectContaining({ id: 'ceo' })],
    localRuntime: 'forge',
    maxLocalRisk: RiskLevel.LOW,
    requireApprovalForLocal: true,
    premiumFallback: false,
    sensitivePaths: ['ledger'],
    sensitiveWords: ['tax'],
    maxReviewLevels: 1,
    maxRounds: 4,
    remindAfterMs: 172_800_000,
    maxParallel: 5,
    maxAttempts: 6,
    runTimeoutMs: 5_400_000,
    idleTimeoutMs: 7000,
    setupTimeoutMs: 60_000,
    checkTimeoutMs: 500,
    checkRetries: 0,
    maxDelegationDepth: 2,
    maxWaitingOn: 4,
    runUsd: 2.5,
    runTokens: 1000,
    epicUsd: 20,
    monthUsd: 30,
    actions: [
      {
        name: 'ship',
        source: 'API',
        command: './ship',
        secrets: ['SHIP_KEY'],
        network: ['d.example.com'],
        approvers: ['lee'],
        members: ['ceo'],
      },
    ],
    // These have tests beside their schemas.
    hosts: [],
    access: {},
    notify: [],
  });
});

test("an action is the deployers' to ask for, and the workspace's approvers' to approve", async () => {
  const { config } = await load({
    'cadre.yaml': `${SETTINGS}actions: { ship: { source: api, command: ./ship } }`,
    'team/ops.md': card('role: deployer'),
  });
  expect(config.actions).toMatchObject([{ members: ['ops'], approvers: ['dana'] }]);
});

test.each([
  ['command: [claude-agent-acp]', 'claude'],
  ['command: [node, /opt/gemini.js, --acp]', 'gemini'],
  ['command: [wrapper], profile: Codex', 'codex'],
  ['command: [other, --model, gemini]', ''],
])('an agent with %s has the profile %j', async (keys, profile) => {
  const { config } = await load({
    'cadre.yaml': SETTINGS.replace('type: forge', `type: ACP, ${keys}`),
  });
  expect(config.runtimes[0]?.kind.value).toMatchObject({ profile });
});

test("a source's blank approvers do not switch the gate off", async () => {
  const { config } = await load({ 'cadre.yaml': `${SETTINGS}    approvers:\n` });
  expect(config.sources[0]?.replacesApprovers).toBe(false);
});
