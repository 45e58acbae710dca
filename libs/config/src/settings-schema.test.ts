import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { load, SETTINGS } from './workspace-folder.test-support.js';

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

test("the manual's example loads", async () => {
  const manual = await readFile(new URL('../../../docs/configuration.md', import.meta.url), 'utf8');
  const { name } = await load({ 'cadre.yaml': /```yaml\n(.*?)```/s.exec(manual)![1] });
  expect(name).toBe('acme');
});
