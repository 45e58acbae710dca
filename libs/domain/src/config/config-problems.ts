import { Autonomy, RiskLevel, SandboxMode, type Config, type Plain } from '@cadre/contracts';
import { accessProblems } from '../access/access-problems.js';
import { enforceLimit } from '../limits.js';
import { sinkProblems } from '../notify/sink-problems.js';
import { actionProblems } from './action-problems.js';
import { hostProblems } from './host-problems.js';
import { parseApprover, quoted } from './names.js';
import {
  at,
  each,
  enumProblem,
  globProblem,
  refusalOf,
  type Check,
  type ConfigProblem,
} from './problem.js';
import { runtimeProblems } from './runtime-problems.js';
import { sourceProblems } from './source-problems.js';
import { unknownName } from './spelling.js';
import { memberProblems } from './team-problems.js';

const COUNTS = [
  'maxReviewLevels',
  'maxRounds',
  'maxParallel',
  'maxAttempts',
  'maxDelegationDepth',
  'maxWaitingOn',
  'runTokens',
] as const;
const AMOUNTS = ['runUsd', 'epicUsd', 'monthUsd'] as const;
const DURATIONS = [
  'remindAfterMs',
  'runTimeoutMs',
  'idleTimeoutMs',
  'setupTimeoutMs',
  'checkTimeoutMs',
] as const;

// A timer that is set further ahead than about 24.8 days fires at once.
const MAX_DURATION_MS = 24 * 24 * 3_600_000;

/** Everything that makes a config unusable, whether it came from files or through the API. */
export function configProblems(config: Plain<Config>): ConfigProblem[] {
  const tooMany = refusalOf(() => enforceLimit('members', config.members.length));
  if (tooMany) return at('members', tooMany);

  const approverProblem = approverCheck(config);
  return [
    ...settingProblems(config),
    ...sourceProblems(config, approverProblem),
    ...runtimeProblems(config),
    ...at('localRuntime', localRuntimeProblem(config)),
    ...memberProblems(config),
    ...each('approvers', config.approvers, approverProblem),
    ...ruleProblems(config, approverProblem),
    ...actionProblems(config, approverProblem),
    ...hostProblems(config),
    ...accessProblems(config),
    ...sinkProblems(config),
  ];
}

function settingProblems(config: Plain<Config>): ConfigProblem[] {
  return [
    ...at('autonomy', enumProblem(Autonomy, config.autonomy)),
    ...at('sandbox', enumProblem(SandboxMode, config.sandbox)),
    ...at('maxLocalRisk', enumProblem(RiskLevel, config.maxLocalRisk)),
    ...COUNTS.flatMap((field) => at(field, config[field] < 1 && 'must be at least 1')),
    ...AMOUNTS.flatMap((field) =>
      at(field, !(Number.isFinite(config[field]) && config[field] > 0) && 'must be more than 0'),
    ),
    ...DURATIONS.flatMap((field) =>
      at(
        field,
        (config[field] < 1 || config[field] > MAX_DURATION_MS) &&
          'must be more than 0 and at most 24d',
      ),
    ),
    ...each('sensitivePaths', config.sensitivePaths, globProblem),
  ];
}

function localRuntimeProblem({ localRuntime, runtimes }: Plain<Config>): string | undefined {
  if (localRuntime === '') return undefined;
  const runtime = runtimes.find(({ name }) => name === localRuntime);
  if (!runtime)
    return unknownName(
      'runtime',
      localRuntime,
      runtimes.map(({ name }) => name),
    );
  return runtime.kind.case === 'forge'
    ? undefined
    : `${quoted(localRuntime)} is not a runtime of type forge`;
}

function ruleProblems(config: Plain<Config>, approverProblem: Check): ConfigProblem[] {
  const sources = config.sources.map(({ name }) => name);
  return each('approverRules', config.approverRules, (rule) => [
    ...at(
      'paths',
      rule.paths.length === 0 &&
        rule.minRisk === RiskLevel.UNSPECIFIED &&
        'a rule needs paths or min_risk',
    ),
    ...each('paths', rule.paths, globProblem),
    ...at(
      'minRisk',
      rule.minRisk !== RiskLevel.UNSPECIFIED && enumProblem(RiskLevel, rule.minRisk),
    ),
    ...at(
      'source',
      rule.source !== '' &&
        !sources.includes(rule.source) &&
        unknownName('source', rule.source, sources),
    ),
    ...at('approvers', rule.approvers.length === 0 && 'name at least one approver'),
    ...each('approvers', rule.approvers, approverProblem),
  ]);
}

function approverCheck({ members }: Plain<Config>): Check {
  const ids = members.map(({ id }) => id);
  return (text) => {
    const refusal = refusalOf(() => parseApprover(text));
    if (refusal) return refusal;
    const approver = parseApprover(text);
    const unknown = approver.kind === 'member' && !ids.includes(approver.id);
    return unknown ? unknownName('member', approver.id, ids) : undefined;
  };
}
