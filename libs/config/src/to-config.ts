import {
  Delivery,
  RiskLevel,
  SourceRole,
  type Action,
  type CommandRuntime,
  type Config,
  type Member,
  type Plain,
  type Runtime,
  type Source,
} from '@cadre/contracts';
import { isDeployer } from '@cadre/domain';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { idOf } from './card.js';
import { toGitHosts } from './hosts-schema.js';
import { toSinks } from './notify-schema.js';
import { profileOf } from './runtime-presets.js';
import type { Settings } from './settings-schema.js';
import type { KeyPath } from './yaml-file.js';

/** The keys of the fields that `cadre.yaml` groups or names differently. */
const KEYS: Readonly<Partial<Record<keyof Plain<Config>, KeyPath>>> = {
  localRuntime: ['routing', 'local'],
  maxReviewLevels: ['review', 'max_levels'],
  remindAfterMs: ['review', 'remind_after'],
  runTimeoutMs: ['runs', 'timeout'],
  idleTimeoutMs: ['runs', 'idle_timeout'],
  setupTimeoutMs: ['runs', 'setup_timeout'],
  checkTimeoutMs: ['runs', 'check_timeout'],
  maxDelegationDepth: ['delegation', 'max_depth'],
  maxWaitingOn: ['delegation', 'max_waiting_on'],
  runUsd: ['budgets', 'run', 'usd'],
  runTokens: ['budgets', 'run', 'tokens'],
  epicUsd: ['budgets', 'epic', 'usd'],
  monthUsd: ['budgets', 'month', 'usd'],
};

export function toConfig(settings: Settings, members: Plain<Member>[], dir: string): Plain<Config> {
  const { routing, risk, review, runs, delegation, budgets } = settings;
  const sources = Object.entries(settings.sources).map(([name, each]) => toSource(name, each, dir));
  const sourceNamed = (wanted: string): string =>
    sources.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())?.name ?? wanted;
  return {
    autonomy: settings.autonomy,
    approvers: settings.approvers,
    approverRules: settings.approver_rules.map((rule) => ({
      paths: rule.paths,
      minRisk: rule.min_risk ?? RiskLevel.UNSPECIFIED,
      approvers: rule.approvers,
      source: sourceNamed(rule.source),
    })),
    requesterMayApprove: settings.requester_may_approve,
    planApproval: settings.plan_approval,
    sandbox: settings.sandbox,
    sources,
    runtimes: Object.entries(settings.runtimes).map(([name, each]) => ({
      name: name.toLowerCase(),
      kind: toKind(each, dir),
    })),
    members,
    localRuntime: routing.local,
    maxLocalRisk: routing.max_local_risk,
    requireApprovalForLocal: routing.require_approval_for_local,
    premiumFallback: routing.premium_fallback,
    sensitivePaths: risk.paths,
    sensitiveWords: risk.words,
    maxReviewLevels: review.max_levels,
    maxRounds: review.max_rounds,
    remindAfterMs: review.remind_after,
    maxParallel: runs.max_parallel,
    maxAttempts: runs.max_attempts,
    runTimeoutMs: runs.timeout,
    idleTimeoutMs: runs.idle_timeout,
    setupTimeoutMs: runs.setup_timeout,
    checkTimeoutMs: runs.check_timeout,
    checkRetries: runs.check_retries,
    maxDelegationDepth: delegation.max_depth,
    maxWaitingOn: delegation.max_waiting_on,
    runUsd: budgets.run.usd,
    runTokens: budgets.run.tokens,
    epicUsd: budgets.epic.usd,
    monthUsd: budgets.month.usd,
    actions: Object.entries(settings.actions).map(([name, action]): Plain<Action> => ({
      ...action,
      name: name.toLowerCase(),
      source: sourceNamed(action.source),
      approvers: action.approvers ?? settings.approvers,
      members: action.members?.map(idOf) ?? members.filter(isDeployer).map(({ id }) => id),
    })),
    hosts: toGitHosts(settings.hosts, (path) => pathAt(dir, path)),
    access: settings.access,
    notify: toSinks(settings.notify, sourceNamed),
  };
}

/** The way back: the keys in a file of a path in the config. */
export function keysOf(path: KeyPath, settings: Settings): KeyPath {
  const [field, index, ...rest] = path.map(toKey);
  if (
    (field === 'sources' || field === 'runtimes' || field === 'actions' || field === 'hosts') &&
    typeof index === 'number'
  ) {
    return [field, Object.keys(settings[field])[index] ?? '', ...rest];
  }
  return KEYS[path[0] as keyof typeof KEYS] ?? path.map(toKey);
}

export function toKey(step: PropertyKey): PropertyKey {
  return typeof step === 'string'
    ? step.replace(/Ms$/, '').replace(/[A-Z]/g, '_$&').toLowerCase()
    : step;
}

/** A URL stays as it is. As in git, anything with a colon before its first slash is one. */
export function repoAt(dir: string, repo: string): string {
  return /^[^/]*:/.test(repo) ? repo : pathAt(dir, repo);
}

function pathAt(dir: string, path: string): string {
  return (
    path &&
    resolve(
      dir,
      path.replace(/^~(?=\/|$)/, () => homedir()),
    )
  );
}

function toSource(name: string, source: Settings['sources'][string], dir: string): Plain<Source> {
  return {
    name,
    repo: repoAt(dir, source.repo),
    branch: source.branch,
    primary: source.primary,
    role: source.role ?? SourceRole.UNSPECIFIED,
    setup: source.setup,
    check: source.check,
    network: source.network,
    checkNetwork: source.check_network,
    secrets: source.secrets,
    env: source.env,
    cache: source.cache,
    mounts: source.mounts.map((path) => pathAt(dir, path)),
    sharedPaths: source.shared_paths,
    approvers: source.approvers ?? [],
    replacesApprovers: source.approvers?.length === 0,
    regenerate: source.regenerate,
    generated: source.generated,
    exclusive: source.concurrency === 'exclusive',
    localOnly: source.local_only,
    delivery: source.delivery === 'push' ? Delivery.PUSH : Delivery.PULL_REQUEST,
    image: source.image,
  };
}

function toKind(runtime: Settings['runtimes'][string], dir: string): Plain<Runtime>['kind'] {
  switch (runtime.type) {
    case 'forge': {
      const model = repoAt(dir, runtime.model.replace(/^hf:/i, 'hf:'));
      return { case: 'forge', value: { model, verdicts: runtime.verdicts } };
    }
    case 'command':
      return { case: 'command', value: toProgram(runtime, dir) };
    case 'acp': {
      const { variables, profile = profileOf(runtime.command) } = runtime;
      return { case: 'acp', value: { ...toProgram(runtime, dir), profile, variables } };
    }
    case 'api':
      return {
        case: 'api',
        value: {
          provider: runtime.provider,
          baseUrl: runtime.base_url,
          model: runtime.model,
          apiKeyEnv:
            runtime.api_key_env ?? (runtime.provider === 'anthropic' ? 'ANTHROPIC_API_KEY' : ''),
          inputUsd: runtime.prices?.input,
          outputUsd: runtime.prices?.output,
          cachedInputUsd: runtime.prices?.cached_input,
          contextTokens: runtime.context_tokens,
          maxOutputTokens: runtime.max_output_tokens,
          network: runtime.network,
          mounts: runtime.mounts.map((path) => pathAt(dir, path)),
        },
      };
  }
}

function toProgram(
  { command, env, network, mounts }: Plain<CommandRuntime>,
  dir: string,
): Plain<CommandRuntime> {
  return {
    // The program starts in a run's checkout, where a relative path would mean something else.
    command: command.map((part) => (/^(\.\.?|~)\//.test(part) ? pathAt(dir, part) : part)),
    env,
    network,
    mounts: mounts.map((path) => pathAt(dir, path)),
  };
}
