import { create } from '@bufbuild/protobuf';
import { ConfigSchema } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { configProblems, DEFAULT_SETTINGS, repoProblem } from './index.js';

const api = { name: 'api', repo: '/srv/api' };
const forge = { name: 'forge', kind: { case: 'forge', value: {} } } as const;
const script = (value: object) => ({
  name: 'forge',
  kind: { case: 'command', value: { command: ['x'], ...value } },
});
const member = (id: string, fields = {}) => ({ id, role: id, runtime: 'forge', ...fields });
const ceo = member('ceo');
const source = (fields: object) => ({ sources: [{ ...api, ...fields }] });
const rule = (fields: object) => ({
  approverRules: [{ paths: ['a'], approvers: ['dana'], ...fields }],
});

const problemsWith = (changes: object) =>
  configProblems(
    create(ConfigSchema, {
      ...DEFAULT_SETTINGS,
      sources: [api],
      runtimes: [forge],
      members: [ceo],
      ...changes,
    }),
  ).map(({ path, message }) => `${path.join('.')}: ${message}`);

test('the defaults with a source, a runtime and an orchestrator are sound', () => {
  expect(problemsWith({})).toEqual([]);
});

test.each([
  ['autonomy: must be one of low, medium, high', { autonomy: 0 }],
  ['sandbox: must be one of', { sandbox: 9 }],
  ['maxParallel: must be at least 1', { maxParallel: 0 }],
  ['runTimeoutMs: must be more than 0', { runTimeoutMs: 0 }],
  ['remindAfterMs: must be more than 0 and at most 24d', { remindAfterMs: 2 ** 31 }],
  ['sensitivePaths.0: the path "/x" is absolute', { sensitivePaths: ['/x'] }],
  ['sources: name at least one', { sources: [] }],
  ['sources.1.name: there is already', { sources: [api, { ...api, name: 'API' }] }],
  ['sources.0.name: "../x" cannot name', source({ name: '../x' })],
  [
    'sources.1.primary: "api" is the primary',
    { sources: ['api', 'web'].map((name) => ({ ...api, name, primary: true })) },
  ],
  ['sources.0.branch: "--force" is not', source({ branch: '--force' })],
  ['sources.0.secrets.0: CADRE_TOKEN is', source({ secrets: ['CADRE_TOKEN'] })],
  [
    'sources.0.secrets.1: holds a token',
    source({ secrets: ['npm_config_userconfig', `npm_${'a1'.repeat(18)}`] }),
  ],
  ['runtimes.0.env.0: holds a token', { runtimes: [script({ env: ['whsec_pasted'] })] }],
  ['sources.0.env: cadre_url is', source({ env: { cadre_url: 'x' } })],
  ['sources.0.network.0: must be a host', source({ network: ['https://example.com'] })],
  ['sources.0.mounts.0: "opt" is not an absolute', source({ mounts: ['opt'] })],
  ['sources.0.generated: list the paths', source({ regenerate: 'make' })],
  [
    'sources.0.localOnly: needs a runtime',
    { ...source({ localOnly: true }), runtimes: [script({})] },
  ],
  ['runtimes.1.name: there is already', { runtimes: [forge, forge] }],
  ['runtimes.0.type: must be forge, command, acp or api', { runtimes: [{ name: 'forge' }] }],
  ['runtimes.0.command: name the program', { runtimes: [script({ command: [] })] }],
  ['runtimes.0.env.0: CADRE_TOKEN is', { runtimes: [script({ env: ['CADRE_TOKEN'] })] }],
  [
    'runtimes.0.model: must be hf:',
    { runtimes: [{ ...forge, kind: { case: 'forge', value: { model: 'hf:x' } } }] },
  ],
  ['localRuntime: unknown runtime "forg"; did you mean "forge"?', { localRuntime: 'forg' }],
  [
    'localRuntime: "forge" is not a runtime of type forge',
    { localRuntime: 'forge', runtimes: [script({})] },
  ],
  ['members: the team has no orchestrator', { members: [] }],
  ['members: over the limit for members', { members: Array(501).fill(ceo) }],
  ['members.1.role: "ceo" is the orchestrator', { members: [ceo, member('b', { role: 'ceo' })] }],
  ['members.2.id: there is already', { members: [ceo, member('a'), member('a')] }],
  ['members.1.id: "Dev" must be in lower case', { members: [ceo, member('Dev')] }],
  ['members.0.runtime: unknown runtime', { members: [member('ceo', { runtime: 'x' })] }],
  ['members.0.owns: must be one line', { members: [member('ceo', { owns: 'x'.repeat(241) })] }],
  [
    'members.0.reportsTo: the orchestrator',
    { members: [member('ceo', { reportsTo: 'a' }), member('a')] },
  ],
  ['members.1.reportsTo: unknown member', { members: [ceo, member('a', { reportsTo: 'cep' })] }],
  [
    'members.1.reportsTo: goes round in a circle: a > a',
    { members: [ceo, member('a', { reportsTo: 'a' })] },
  ],
  ['approvers.0: unknown member "qa"', { approvers: ['member:qa'] }],
  ['approvers.0: "a b" is not an approver', { approvers: ['a b'] }],
  ['approverRules.0.paths: a rule needs', rule({ paths: [] })],
  ['approverRules.0.source: unknown source', rule({ source: 'web' })],
  ['approverRules.0.approvers: name at least one', rule({ approvers: [] })],
])('%s', (problem, changes) => {
  expect(problemsWith(changes)).toEqual([expect.stringContaining(problem)]);
});

test.each([
  '/srv/my repo',
  'file:///srv/api.git',
  'https://example.com/acme/api.git',
  'https://acme@example.com:8443/api',
  'ssh://git@example.com:22/api.git',
  'git@example.com:acme/api.git',
])('%s is a repository', (repo) => {
  expect(repoProblem(repo)).toBeUndefined();
});

test.each([
  '',
  '../api',
  '--upload-pack=x',
  'ext::sh -c x',
  'ssh://-oProxyCommand=x/api',
  'ftp://example.com/api',
  'https://dana:hunter2@example.com/api',
  'https://dana:hun/ter2@example.com/api',
  'https://ghp_hunter2@example.com/api',
  'https://example.com/api?token=hunter2',
  'dana:hunter2@example.com:api',
])('%j is refused without being repeated', (repo) => {
  expect(repoProblem(repo)).toMatch(/^(must be an absolute path|holds a password)(?!.*ter2)/);
});
