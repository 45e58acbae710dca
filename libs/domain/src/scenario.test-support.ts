import {
  Delivery,
  AccessRole,
  SourceRole,
  type Action,
  type Change,
  type Config,
  type Fact,
  type FactOf,
  type Member,
  type Plain,
  type Source,
} from '@cadre/contracts';
import type { Caller } from './access/token.js';
import { applyCommit, type Aggregate, type Decide, type Stamp } from './aggregate.js';
import { DEFAULT_SETTINGS } from './config/index.js';
import type { Delegated } from './delegation/send-briefs.js';
import { EMPTY_DRAFT, type Draft } from './issue/issue.js';
import { workspaceAggregate, type Workspace } from './workspace/workspace.js';

export type Settings = Partial<Plain<Config>>;
type ValueOf<Case extends Fact['case']> = FactOf<Case>['value'];

/** One aggregate, taken through its rules a commit at a time. */
export class Story<State extends Stamp> {
  state: State;
  readonly commits: Fact[][] = [];
  /** What the last rule decided. */
  last: Fact[] = [];

  constructor(
    readonly aggregate: Aggregate<State>,
    id: string,
    readonly workspace = aWorkspace(),
  ) {
    this.state = aggregate.initial({ workspace: 'acme', id, version: 0, updatedAt: 0 });
  }

  when(rule: Decide<State>): this {
    this.last = rule(this.state);
    if (this.last.length === 0) return this;
    const { workspace, id, version, updatedAt } = this.state;
    const stamp = { workspace, id, version: version + 1, updatedAt: updatedAt + 1 };
    this.state = applyCommit(this.aggregate, this.state, stamp, this.last);
    this.commits.push(this.last);
    return this;
  }

  given(...facts: Fact[]): this {
    return this.when(() => facts);
  }

  times(count: number, step: (story: this) => unknown): this {
    for (let done = 0; done < count; done++) step(this);
    return this;
  }

  /** Every fact of one kind so far. */
  all<Case extends Fact['case']>(kind: Case): ValueOf<Case>[] {
    return valuesOf(this.commits.flat(), kind);
  }
}

export function valuesOf<Case extends Fact['case']>(
  facts: readonly Fact[],
  kind: Case,
): ValueOf<Case>[] {
  return facts.filter((fact) => fact.case === kind).map(({ value }) => value as ValueOf<Case>);
}

export function aMember(id: string, fields: Partial<Plain<Member>> = {}): Plain<Member> {
  const blank = { name: '', title: '', reportsTo: '', never: '', instructions: '', extraJson: '' };
  return {
    ...blank,
    id,
    role: id,
    runtime: 'premium',
    owns: `What a ${id} does`,
    delegatesTo: [],
    ...fields,
  };
}

/** Members by id, whose role is their id, or by card. */
export function aTeam(...members: (string | Plain<Member>)[]): Plain<Member>[] {
  return members.map((member) => (typeof member === 'string' ? aMember(member) : member));
}

export function aSource(name: string, fields: Partial<Plain<Source>> = {}): Plain<Source> {
  return {
    ...{ name, repo: `/repos/${name}`, branch: 'main', role: SourceRole.BACKEND, env: {} },
    ...{ setup: '', check: '', regenerate: '', generated: [], sharedPaths: [], approvers: [] },
    ...{ network: [], checkNetwork: [], secrets: [], mounts: [], cache: [] },
    ...{ delivery: Delivery.PUSH, image: '' },
    ...{ primary: false, replacesApprovers: false, exclusive: false, localOnly: false },
    ...fields,
  };
}

export const DEPLOY: Plain<Action> = {
  name: 'deploy',
  source: 'api',
  command: './deploy.sh',
  secrets: ['DEPLOY_KEY'],
  approvers: ['olga'],
  members: ['deployer'],
  network: [],
};

export function aWorkspace(settings: Settings = {}): Workspace {
  const config: Plain<Config> = {
    ...DEFAULT_SETTINGS,
    members: aTeam('ceo', 'code-reviewer', 'backend', 'frontend', 'deployer', 'architect'),
    sources: [aSource('api'), aSource('web', { role: SourceRole.FRONTEND })],
    runtimes: [
      {
        name: 'premium',
        kind: { case: 'command', value: { command: ['agent'], env: [], network: [], mounts: [] } },
      },
      { name: 'forge', kind: { case: 'forge', value: { model: '', verdicts: false } } },
      { name: 'judge', kind: { case: 'forge', value: { model: '', verdicts: true } } },
    ],
    actions: [DEPLOY],
    ...settings,
  };
  const findings = config.sources.map(({ name, repo, branch, role }) => ({
    name,
    identity: repo,
    branch,
    role,
    evidence: [],
  }));
  const stamp = { workspace: 'acme', id: 'config', version: 1, updatedAt: 0 };
  return applyCommit(workspaceAggregate, undefined, stamp, [
    { case: 'workspaceConfigured', value: { config, findings } },
  ]);
}

export function aDraft(fields: Partial<Draft> = {}): Draft {
  return { ...EMPTY_DRAFT, title: 'Add a greeting', source: 'api', ...fields };
}

/** Changes with the same `content` have the same fingerprint, and on the same `base` the same digest. */
export function aChange({
  content = 'one',
  base = 'tip',
  paths = ['src/hello.ts'],
  author = 'backend',
  summary = 'Added it.',
} = {}): Plain<Change> {
  return {
    ...{ digest: `${content}@${base}`, fingerprint: content, branch: 'main', base, tree: content },
    ...{ summary, author, model: 'large', bundleBlob: '', diffBlob: '' },
    files: paths.map((path) => ({ path, previousPath: '', added: 1, removed: 0, binary: false })),
  };
}

export function aUser(user: string, ...groups: string[]): Caller {
  return { user, role: user === 'admin' ? AccessRole.ADMIN : AccessRole.APPROVER, groups };
}

export function delegatesTo(...members: string[]): Delegated {
  const asks = members.map((to) => ({ to, brief: `Over to you, ${to}.` }));
  return { kind: 'delegated', summary: 'Asked.', asks, archived: false };
}

export const FAILED = { kind: 'failed', cause: 'the check failed' } as const;
export const INTERRUPTED = { kind: 'interrupted', cause: 'its worker was lost' } as const;
export const OVER_BUDGET = { kind: 'over_budget', cause: 'the run spent $11' } as const;
