import type { Config, Fact, Plain } from '@cadre/contracts';
import { DEFAULT_SETTINGS } from '../config/index.js';
import { Refusal } from '../refusal.js';
import { clip } from '../text.js';
import { allOf, beyond, enforceGrantable, grantFlags, without, type Granted } from './grants.js';
import { needsOf } from './needs.js';
import { appliedConfig, type Workspace } from './workspace.js';

export interface Terms {
  readonly grants?: Granted | undefined;
  readonly maxRuns: number;
}

export interface NewTerms {
  readonly grant?: Granted | undefined;
  readonly withdraw?: Granted | undefined;
  readonly maxRuns?: number | undefined;
}

const PAUSE: Fact = { case: 'workspacePaused', value: { paused: true } };

export function createWorkspace(workspace: Workspace, { grants, maxRuns }: Terms): Fact[] {
  if (workspace.version > 0) {
    const name = workspace.workspace;
    throw new Refusal(
      'wrong_state',
      `the workspace ${name} exists; change it with: cadre workspace update ${name}`,
    );
  }
  if (grants) enforceGrantable(grants);
  return [{ case: 'workspaceCreated', value: { grants: grants && allOf(grants), maxRuns } }];
}

/** Runs wait while the config goes beyond the grants, rather than fail for what they lack. */
export function updateWorkspace(
  workspace: Workspace,
  { grant, withdraw, maxRuns = workspace.maxRuns }: NewTerms,
): Fact[] {
  if (grant) enforceGrantable(grant);
  const grants =
    grant || withdraw
      ? allOf(without(grantsOf(workspace), withdraw ?? allOf()), grant ?? {})
      : workspace.grants;
  const isExceeded = grants && beyond(needsOf(appliedConfig(workspace)), grants);
  return [
    { case: 'workspaceCreated', value: { grants, maxRuns } },
    ...(isExceeded && !workspace.paused ? [PAUSE] : []),
  ];
}

export function archiveWorkspace({ archived, paused }: Workspace, undone: boolean): Fact[] {
  if (archived !== undone) return [];
  return [{ case: 'workspaceArchived', value: { undone } }, ...(paused || undone ? [] : [PAUSE])];
}

/** Stated grants bind everyone. With none, the operator may name anything, and an admin nothing new. */
export function enforceTerms(
  workspace: Workspace,
  config: Plain<Config>,
  byOperator: boolean,
): void {
  const lacking =
    byOperator && !workspace.grants ? undefined : beyond(needsOf(config), grantsOf(workspace));
  const share = Math.max(workspace.config.maxParallel, DEFAULT_SETTINGS.maxParallel);
  const takesMore = !byOperator && workspace.maxRuns === 0 && config.maxParallel > share;
  const flags = [
    ...(lacking ? grantFlags(lacking) : []),
    ...(takesMore ? [`--max-runs ${config.maxParallel}`] : []),
  ];
  if (flags.length > 0) throw notGranted(workspace, flags);
}

/** What the config names and is no longer granted. */
export function withdrawnFrom(workspace: Workspace): Granted | undefined {
  return workspace.grants && beyond(needsOf(appliedConfig(workspace)), workspace.grants);
}

export function requireWithinGrants(workspace: Workspace): void {
  const withdrawn = withdrawnFrom(workspace);
  if (withdrawn) throw notGranted(workspace, grantFlags(withdrawn));
}

export function requireOpen({ workspace, archived }: Workspace): void {
  if (archived) {
    throw new Refusal(
      'wrong_state',
      `${workspace} is archived; the operator opens it with: cadre workspace archive ${workspace} --undo`,
    );
  }
}

export function requireConfigured({ workspace, configVersion }: Workspace): void {
  if (configVersion === 0)
    throw new Refusal('wrong_state', `${workspace} has no config yet; run: cadre apply`);
}

/** On each worker. */
export function runsAtOnce({ config, maxRuns }: Workspace): number {
  return Math.min(config.maxParallel, maxRuns || Infinity);
}

function grantsOf(workspace: Workspace): Granted {
  return workspace.grants ?? needsOf(workspace.config);
}

function notGranted({ workspace }: Workspace, flags: readonly string[]): Refusal {
  return new Refusal(
    'forbidden',
    `the config names more than ${workspace} is granted; take that out, or have the operator run: cadre workspace update ${workspace} ${clip(flags.join(' '), 2_000)}`,
  );
}
