import { Autonomy, Delivery, RiskLevel, SandboxMode, SourceRole } from '@cadre/contracts';
import { DEFAULT_SETTINGS, DEFAULT_SHARED_PATHS } from '@cadre/domain';
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { hireMember, loadTeam, loadWorkspaceFolder } from './index.js';

const root = await realpath(await mkdtemp(join(tmpdir(), 'cadre-config-')));
afterAll(() => rm(root, { recursive: true }));

const SETTINGS = `workspace: acme
approvers: [dana]
runtimes:
  forge: { type: forge }
sources:
  api:
    repo: ../api
`;
const card = (header: string, body = '') => `---\n${header}\nruntime: forge\n---\n${body}`;
const FILES = { 'cadre.yaml': SETTINGS, 'team/ceo.md': card('role: ceo') };

async function folder(files: Record<string, string | Buffer>) {
  const dir = await mkdtemp(join(root, 'w'));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(dir, name)), { recursive: true });
    await writeFile(join(dir, name), content);
  }
  return dir;
}

const load = async (changes = {}) => loadWorkspaceFolder(await folder({ ...FILES, ...changes }));

describe('cadre.yaml', () => {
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

  test("a copied page's code fence is named", async () => {
    const fenced = load({ 'cadre.yaml': `\`\`\`yaml\n${SETTINGS}\`\`\`\n` });
    await expect(fenced).rejects.toThrow('cadre.yaml:1: remove the lines of ```');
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

  test('sources can share settings through an anchor', async () => {
    const text = `${SETTINGS.replace('  api:', '  api: &base')}  web: { <<: *base, branch: next }\n`;
    const { config } = await load({ 'cadre.yaml': text });
    expect(config.sources[1]).toMatchObject({ repo: join(root, 'api'), branch: 'next' });
  });

  test.each([
    ['autonmy: low', '8: unknown key "autonmy"; did you mean "autonomy"?'],
    ['autonmy:', '8: unknown key "autonmy"'],
    ['autonomy: hihg', '8: autonomy: unknown value "hihg"; did you mean "high"?'],
    ['    chek: x', '8: sources.api: unknown key "chek"; did you mean "check"?'],
    ['plan_approval: maybe', '8: plan_approval: must be true or false'],
    ['runs:\n  timeout: 30', '9: runs.timeout: must be a time with its unit'],
    ['runs:\n  timeout: 0s', '9: runs.timeout: must be more than 0'],
    ['review: { max_rounds: 1.5 }', '8: review.max_rounds: must be a whole number'],
    ['routing:\n  local: forg', '9: routing.local: unknown runtime "forg"; did you mean "forge"?'],
    [
      '    secrets:\n      - A\n      - CADRE_TOKEN',
      "10: sources.api.secrets: CADRE_TOKEN is Cadre's own",
    ],
    ['    network: example.com', '8: sources.api.network: must be a list'],
    ['  web:\n    branch: x', '8: sources.web.repo: is required'],
    ['    check: ! grep TODO a', '8: put quotes round a value that starts with !'],
    ['    generated:\n      - **/gen', '9: put quotes round a value that starts with *'],
    ['approvers: []', '8: "approvers" is set twice'],
    ['Approvers: []', '8: unknown key "Approvers"'],
    ['\tcheck: x', '8: not valid YAML'],
    ['access: { "member:qa": admin }', '8: access.member:qa: must be NAME or group:NAME'],
    ['access: { Ops: admin, ops: viewer }', '8: access.ops: ops is named twice'],
    ['budgets:\n  run: { usd: $5 }', '9: budgets.run.usd: must be a number of dollars'],
    ['budgets:\n  month: { usd: 0 }', '9: budgets.month.usd: must be more than 0'],
    ['    cache: [../x]', '8: sources.api.cache: "../x" is not a folder inside the home'],
    ['actions:\n  ship: { source: api }', '9: actions.ship.command: is required'],
    ['actions:\n  ship: { source: ap, command: x }', '9: actions.ship.source: unknown source "ap"'],
    [
      '    secrets: [K]\nactions:\n  ship: { source: api, command: x, secrets: [K] }',
      '10: actions.ship.secrets: K is also granted to the source "api"',
    ],
  ])('%j is refused with its line', async (lines, message) => {
    await expect(load({ 'cadre.yaml': `${SETTINGS}${lines}\n` })).rejects.toThrow(
      `cadre.yaml:${message}`,
    );
  });

  test.each([
    ['approvers: [dana]', '', ':1: approvers: is required'],
    ['approvers: [dana]', 'approvers:', ':2: approvers: is required'],
    ['type: forge', 'type: apc', ':4: runtimes.forge.type: unknown value "apc"'],
    [
      'type: forge',
      'type: api, provider: openai-compatible, model: m',
      ':4: runtimes.forge.base_url: must be an address',
    ],
    [
      'type: forge',
      'type: api, provider: anthropic, model: m, base_url: "https://a:b@example.com"',
      ':4: runtimes.forge.base_url: must be an address',
    ],
    [
      'type: forge }',
      'type: api, provider: anthropic, model: m }\nactions: { ship: { source: api, command: x, secrets: [ANTHROPIC_API_KEY] } }',
      'is also granted to the runtime "forge"',
    ],
    ['acme', 'acme.shop', ':1: workspace: "acme.shop" is not a workspace name'],
    ['../api', 'https://a:b@example.com/api', ':7: sources.api.repo: holds a password'],
    [SETTINGS, 'just text', ':1: must hold keys with values'],
  ])('case %# of a changed line is refused', async (from, to, message) => {
    await expect(load({ 'cadre.yaml': SETTINGS.replace(from, to) })).rejects.toThrow(message);
  });

  test('a file that cannot be read says why', async () => {
    await expect(loadWorkspaceFolder(join(root, 'none'))).rejects.toThrow('run `cadre init`');
    await expect(load({ 'cadre.yml': SETTINGS })).rejects.toThrow(
      'holds both cadre.yaml and cadre.yml',
    );
    await expect(
      load({ 'cadre.yaml': Buffer.from(`\uFEFF${SETTINGS}`, 'utf16le') }),
    ).rejects.toThrow('save it as UTF-8');
    await expect(load({ 'cadre.yaml': '#'.repeat(2 ** 20 + 1) })).rejects.toMatchObject({
      code: 'over_limit',
    });
  });

  test("the manual's example loads", async () => {
    const manual = await readFile(
      new URL('../../../docs/configuration.md', import.meta.url),
      'utf8',
    );
    const { name } = await load({ 'cadre.yaml': /```yaml\n(.*?)```/s.exec(manual)![1] });
    expect(name).toBe('acme');
  });
});

describe('cards', () => {
  test("a stock member is filled in, and the user's own is left alone", async () => {
    const members = await loadTeam(
      await folder({
        'team/backend.md': card('role: backend\nnever: Mondays.'),
        'team/boss.md': card('role: ceo\nname: The Boss\nreports_to: null'),
        'team/docs.md': card(
          'role: backend\nreports_to: Backend\ntools: [a]\ntemperature: 0.5',
          '\nOne\n---\nTwo\n',
        ),
      }),
    );
    expect(members).toMatchObject([
      {
        name: 'Backend',
        owns: expect.stringContaining('Endpoints'),
        never: 'Mondays.',
        reportsTo: 'boss',
      },
      { name: 'The Boss', owns: '', reportsTo: '', extraJson: '' },
      {
        name: 'docs',
        owns: '',
        reportsTo: 'backend',
        instructions: 'One\n---\nTwo',
        extraJson: '{"tools":["a"],"temperature":0.5}',
      },
    ]);
  });

  test.each([
    ['Just notes', 'dev.md:1: a card starts with its role and runtime'],
    [card('name: Dev'), 'role: is required'],
    [
      '\n\n---\nrole: x\nruntime: forg\n---',
      'dev.md:5: runtime: unknown runtime "forg"; did you mean "forge"?',
    ],
    [
      card('role: x\nreportsTo: cep'),
      'dev.md:3: reports_to: unknown member "cep"; did you mean "ceo"?',
    ],
    [card('role: x\nRole: y'), 'dev.md:3: Role: is set twice'],
    [card('role: ceo'), 'dev.md:2: role: "ceo" is the orchestrator already'],
    [card(`role: x\nowns: ${'x'.repeat(241)}`), 'dev.md:3: owns: must be one line of at most 240'],
    [card('role: x\nloop: &a [*a]'), 'an alias refers to the value that holds it'],
  ])('bad card %# is refused with its file', async (text, message) => {
    await expect(load({ 'team/dev.md': text })).rejects.toThrow(message);
  });

  test('a team needs an orchestrator', async () => {
    await expect(load({ 'team/ceo.md': card('role: lead') })).rejects.toThrow(
      'team: the team has no orchestrator',
    );
  });
});

describe('files as people save them', () => {
  const clean = {
    ...FILES,
    'team/code-reviewer.md': card('role: code-reviewer\nreports_to: ceo', 'Be\nkind.\n'),
  };
  const loadAll = async (files: Record<string, string>) => loadWorkspaceFolder(await folder(files));

  test.each<[string, (text: string) => string]>([
    ['a byte order mark', (text) => `\uFEFF${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['blank lines', (text) => `\n \n${text.replaceAll('\nr', '\n\nr')}\n\n`],
    ['no-break spaces', (text) => text.replaceAll(' ', '\u00a0')],
    ['no last newline', (text) => text.trimEnd()],
    ['spaces at line ends', (text) => text.replace(/(---|:.*)$/gm, '$1  ')],
    [
      'capital values',
      (text) => text.replace(/forge|ceo|dana|acme|code-reviewer/g, (word) => word.toUpperCase()),
    ],
    ['capital keys', (text) => text.replace(/\b(?!api)\w+:/g, (key) => key.toUpperCase())],
  ])('%s', async (_, save) => {
    const saved = Object.fromEntries(
      Object.entries(clean).map(([name, text]) => [name, save(text)]),
    );
    expect(await loadAll(saved)).toEqual(await loadAll(clean));
  });

  test('other spellings of the names, and other files beside the cards', async () => {
    const saved = {
      'Cadre.yml': SETTINGS,
      'Team/CEO.MD': clean['team/ceo.md'],
      'Team/Code Reviewer.md': clean['team/code-reviewer.md'],
      'Team/README.md': '# Our team',
      'Team/._CEO.MD': '\0',
      'Team/ceo.md~': '',
    };
    expect(await loadAll(saved)).toEqual(await loadAll(clean));
  });
});

describe('hiring', () => {
  test('a second hire gets its own id and name, on the runtime that most use', async () => {
    const settings = SETTINGS.replace(
      'runtimes:',
      'runtimes:\n  script: { type: command, command: [x] }',
    );
    const dir = await folder({ ...FILES, 'cadre.yaml': settings });
    expect(await hireMember(dir, 'Mobile')).toEqual({
      id: 'mobile',
      file: join(dir, 'team/mobile.md'),
    });
    await hireMember(dir, 'mobile', 'Script');
    await hireMember(dir, 'qa');
    expect((await loadWorkspaceFolder(dir)).config.members.slice(1)).toMatchObject([
      { id: 'mobile', name: 'Mobile', role: 'mobile', runtime: 'forge' },
      { id: 'mobile-2', name: 'Mobile 2', role: 'mobile', runtime: 'script' },
      { id: 'tester', role: 'qa' },
    ]);
  });

  test.each([
    ['backnd', undefined, 'did you mean "backend"?'],
    ['wizard', undefined, 'unknown role "wizard"; use one of '],
    ['ceo', undefined, 'ceo is the orchestrator already'],
    ['docs', 'cloud', 'unknown runtime "cloud"'],
  ])('%s on %s is refused and writes nothing', async (role, runtime, message) => {
    const dir = await folder(FILES);
    await expect(hireMember(dir, role, runtime)).rejects.toThrow(message);
    expect(await loadTeam(dir)).toHaveLength(1);
  });
});
