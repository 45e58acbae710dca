import {
  SourceRole,
  type Config,
  type Member,
  type Plain,
  type Runtime,
  type RuntimePaused,
  type Source,
  type SourceFindings,
} from '@cadre/contracts';
import type { Aggregate, Ref, Stamp } from '../aggregate.js';
import { DEFAULT_SETTINGS, secretsOf } from '../config/index.js';
import { Refusal } from '../refusal.js';

export interface Workspace extends Stamp {
  readonly config: Plain<Config>;
  readonly findings: readonly Plain<SourceFindings>[];
  readonly configVersion: number;
  readonly paused: boolean;
  /** Set from a restore until the log is level with the repositories. */
  readonly restored?: { readonly wasPaused: boolean } | undefined;
  /** The last pause of each runtime, which may be over by now. */
  readonly pausedRuntimes: readonly Plain<RuntimePaused>[];
}

export const workspaceAggregate: Aggregate<Workspace> = {
  kind: 'workspace',
  initial: (stamp) => ({
    ...stamp,
    config: DEFAULT_SETTINGS,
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
          config: value.config ?? DEFAULT_SETTINGS,
          findings: value.findings,
          configVersion: workspace.configVersion + 1,
        };
      case 'workspacePaused':
        return {
          ...workspace,
          paused: value.paused,
          pausedRuntimes: value.paused ? workspace.pausedRuntimes : [],
        };
      case 'workspaceRestored':
        return { ...workspace, restored: { wasPaused: value.wasPaused } };
      case 'workspaceReconciled':
        return { ...workspace, restored: undefined };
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

export function workspaceRef(workspace: string): Ref {
  return { workspace, id: 'config' };
}

/** A source with the branch, role and identity that Cadre found when it connected. */
export type ConnectedSource = Plain<Source> & {
  readonly identity: string;
  readonly evidence: string[];
};

export function sourcesOf({ config, findings }: Workspace): ConnectedSource[] {
  return config.sources.map((source) => {
    const found = findings.find(({ name }) => name === source.name);
    return {
      ...source,
      branch: found?.branch ?? source.branch,
      role: found?.role ?? SourceRole.OTHER,
      identity: found?.identity ?? source.repo,
      evidence: found?.evidence ?? [],
    };
  });
}

export function sourceNamed(workspace: Workspace, name: string): ConnectedSource | undefined {
  return sourcesOf(workspace).find((source) => source.name === name);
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
export function secretNames({ sources, runtimes, actions }: Plain<Config>): string[] {
  return [
    ...runtimes.flatMap(secretsOf),
    ...[...sources, ...actions].flatMap(({ secrets }) => secrets),
  ];
}
