import {
  SourceRole,
  type Config,
  type GitHost,
  type Member,
  type Plain,
  type Runtime,
  type RuntimePaused,
  type Source,
  type SourceFindings,
} from '@cadre/contracts';
import type { Aggregate, Ref, Stamp } from '../aggregate.js';
import { DEFAULT_SETTINGS } from '../config/index.js';
import { hostOf } from '../pull-request/hosts.js';
import { Refusal } from '../refusal.js';
import { beyond, type Granted } from './grants.js';
import { keptWithin, needsOf } from './needs.js';

export interface Workspace extends Stamp {
  /** The config in force, which never goes beyond the grants. */
  readonly config: Plain<Config>;
  /** The config as it was applied, while a part of it is out of force. */
  readonly withheld?: Plain<Config> | undefined;
  /** Undefined until the operator states any. */
  readonly grants?: Granted | undefined;
  /** Its share of each worker. 0 for what the config says. */
  readonly maxRuns: number;
  readonly archived: boolean;
  readonly findings: readonly Plain<SourceFindings>[];
  readonly configVersion: number;
  readonly paused: boolean;
  /** Set from a restore until the log is level with the repositories. */
  readonly restored?: { readonly wasPaused: boolean } | undefined;
  /** When the last restore ended. Notices from before then are not sent. */
  readonly reconciledAt?: number | undefined;
  /** The last pause of each runtime, which may be over by now. */
  readonly pausedRuntimes: readonly Plain<RuntimePaused>[];
}

export const workspaceAggregate: Aggregate<Workspace> = {
  kind: 'workspace',
  initial: (stamp) => ({
    ...stamp,
    config: DEFAULT_SETTINGS,
    maxRuns: 0,
    archived: false,
    findings: [],
    configVersion: 0,
    paused: false,
    pausedRuntimes: [],
  }),
  evolve(workspace, { case: type, value }) {
    switch (type) {
      case 'workspaceConfigured':
        return {
          ...workspace,
          ...inForce(value.config ?? DEFAULT_SETTINGS, workspace.grants),
          findings: value.findings,
          configVersion: workspace.configVersion + 1,
        };
      case 'workspaceCreated':
        return {
          ...workspace,
          ...inForce(appliedConfig(workspace), value.grants),
          grants: value.grants,
          maxRuns: value.maxRuns,
        };
      case 'workspaceArchived':
        return { ...workspace, archived: !value.undone };
      case 'workspacePaused':
        return {
          ...workspace,
          paused: value.paused,
          pausedRuntimes: value.paused ? workspace.pausedRuntimes : [],
        };
      case 'workspaceRestored':
        return { ...workspace, restored: { wasPaused: value.wasPaused } };
      case 'workspaceReconciled':
        return { ...workspace, restored: undefined, reconciledAt: workspace.updatedAt };
      case 'runtimePaused':
        return {
          ...workspace,
          pausedRuntimes: [
            ...workspace.pausedRuntimes.filter(({ runtime }) => runtime !== value.runtime),
            value,
          ],
        };
      default:
        return workspace;
    }
  },
  duties: ({ restored }) => (restored ? [{ service: 'integrator' }] : []),
  listeners: (_, facts) =>
    facts.some((fact) => fact.case === 'runtimePaused') ? ['notifier'] : [],
};

export function appliedConfig({ config, withheld }: Workspace): Plain<Config> {
  return withheld ?? config;
}

/** Every service reads the config from here, so a narrowed grant binds them all at once. */
function inForce(
  applied: Plain<Config>,
  grants: Granted | undefined,
): Pick<Workspace, 'config' | 'withheld'> {
  return grants && beyond(needsOf(applied), grants)
    ? { config: keptWithin(applied, grants), withheld: applied }
    : { config: applied, withheld: undefined };
}

export function workspaceRef(workspace: string): Ref {
  return { workspace, id: 'config' };
}

/** A source with the branch, role and identity that Cadre found when it connected. */
export type ConnectedSource = Plain<Source> & {
  readonly identity: string;
  readonly evidence: string[];
  readonly host?: Plain<GitHost> | undefined;
};

/** Nearly every decision asks for a source, and a state never changes. */
const CONNECTED = new WeakMap<Workspace, readonly ConnectedSource[]>();

export function sourcesOf(workspace: Workspace): readonly ConnectedSource[] {
  const sources =
    CONNECTED.get(workspace) ?? workspace.config.sources.map((each) => connected(each, workspace));
  CONNECTED.set(workspace, sources);
  return sources;
}

export function sourceNamed(workspace: Workspace, name: string): ConnectedSource | undefined {
  return sourcesOf(workspace).find((source) => source.name === name);
}

function connected(source: Plain<Source>, { config, findings }: Workspace): ConnectedSource {
  const found = findings.find(({ name }) => name === source.name);
  return {
    ...source,
    branch: found?.branch ?? source.branch,
    role: found?.role ?? SourceRole.OTHER,
    identity: found?.identity ?? source.repo,
    evidence: found?.evidence ?? [],
    host: hostOf(source, config.hosts),
  };
}

export function requireSource(workspace: Workspace, name: string): ConnectedSource {
  const source = sourceNamed(workspace, name);
  if (!source) throw new Refusal('not_found', `the source ${name} is no longer in the config`);
  return source;
}

export function memberWithId({ config }: Workspace, id: string): Plain<Member> | undefined {
  return config.members.find((member) => member.id === id);
}

export function runtimeNamed({ config }: Workspace, name: string): Plain<Runtime> | undefined {
  return config.runtimes.find((runtime) => runtime.name === name);
}

/** Every variable whose value the config treats as a secret. */
export function secretNames(config: Plain<Config>): string[] {
  return needsOf(config).secrets;
}
