import { AccessRole, Autonomy, nameOf, RiskLevel, SandboxMode, SourceRole } from '@cadre/contracts';
import {
  canonicalApprover,
  DEFAULT_SETTINGS as DEFAULTS,
  DEFAULT_SHARED_PATHS,
  enforceWorkspaceName,
  normaliseWritePath,
  Refusal,
  refusalOf,
} from '@cadre/domain';
import { z } from 'zod';
import {
  count,
  duration,
  enumWord,
  flag,
  hosts,
  lowerText,
  mounts,
  section,
  text,
  texts,
  usd,
  variables,
  word,
} from './field-types.js';
import { gitHosts } from './hosts-schema.js';
import { sinks } from './notify-schema.js';
import { runtime } from './runtime-schema.js';

/** Text that one of the domain's rules accepts, in the spelling that the rule gives it. */
function ruled(rule: (value: string) => string): z.ZodType<string> {
  return text.transform((value, context) => {
    const message = refusalOf(() => rule(value));
    if (message === undefined) return rule(value);
    context.addIssue({ code: 'custom', message });
    return value;
  });
}

const approvers = z.array(ruled(canonicalApprover)).transform((list) => [...new Set(list)]);
const globs = z.array(ruled(normaliseWritePath));

const workspace = ruled((name) => {
  enforceWorkspaceName(name.toLowerCase());
  return name.toLowerCase();
});

const source = section({
  repo: text.min(1, { error: 'is required' }).describe('A path or a git URL.'),
  branch: text.default('').describe("Default: the repository's own default branch."),
  primary: flag.default(false).describe('Takes the issues that point to no other source.'),
  role: enumWord(SourceRole).optional().describe('Default: detected.'),
  setup: text.default('').describe('Installs what a checkout needs.'),
  check: text.default('').describe('Must pass before a change is reviewed or lands.'),
  network: hosts.describe('Hosts that set-up may reach.'),
  check_network: hosts.describe('Hosts that checks may reach.'),
  secrets: texts.default([]).describe('Names of variables passed to set-up only.'),
  env: variables.describe(
    'Variables for set-up, agents and checks. They are recorded, so keep secrets out.',
  ),
  cache: z
    .array(text.overwrite((path) => path.replace(/^~\/|\/+$/g, '')))
    .default([])
    .describe('Folders of the home, such as ~/.m2, that are kept from run to run.'),
  mounts,
  shared_paths: globs.prefault([...DEFAULT_SHARED_PATHS]).describe('Open to every issue.'),
  approvers: approvers.optional().describe("Added to the workspace's; [] replaces them."),
  regenerate: text.default('').describe('Runs on the merged result before it lands.'),
  generated: globs.default([]).describe('The paths that regenerate may alter.'),
  delivery: word(['push', 'pull-request']).default('push'),
  image: text.default('').describe('The container image of its runs on Kubernetes.'),
  concurrency: word(['write-paths', 'exclusive']).default('write-paths'),
  local_only: flag.default(false).describe('Every run that sees this source uses the Forge.'),
});

const action = section({
  source: text
    .min(1, { error: 'is required' })
    .describe('It runs on the landed tip of this source.'),
  command: text.min(1, { error: 'is required' }),
  secrets: texts.default([]).describe('Names of variables passed to it. No agent gets them.'),
  network: hosts.describe('Hosts that it may reach.'),
  approvers: approvers.optional().describe("Default: the workspace's."),
  members: z.array(text).optional().describe("Who may ask for it. Default: the team's deployers."),
});

const approverRule = section({
  paths: globs.default([]),
  min_risk: enumWord(RiskLevel).optional(),
  source: text.default('').describe('Default: every source.'),
  approvers,
});

const access = z
  .record(z.string(), enumWord(AccessRole))
  .default({})
  .describe('The role of those who sign in, by NAME or group:NAME.')
  .transform((roles, context) => {
    const spelled = new Map<string, AccessRole>();
    for (const [key, role] of Object.entries(roles)) {
      const message = refusalOf(() => {
        const who = canonicalApprover(key);
        if (!/^(group:)?[^:]+$/.test(who))
          throw new Refusal('invalid', 'must be NAME or group:NAME');
        if (spelled.has(who)) throw new Refusal('invalid', `${who} is named twice`);
        spelled.set(who, role);
      });
      if (message) context.addIssue({ code: 'custom', message, path: [key] });
    }
    return Object.fromEntries(spelled);
  });

export const settingsSchema = section({
  workspace: workspace.optional().describe("Default: the folder's name."),
  autonomy: enumWord(Autonomy)
    .prefault(nameOf(Autonomy, DEFAULTS.autonomy))
    .describe('How much review a change gets.'),
  approvers: approvers.describe(
    "NAME, group:NAME[:COUNT] or member:ID. [] lands with no person's yes.",
  ),
  approver_rules: z.array(approverRule).default([]).describe('More approvers, by path or risk.'),
  requester_may_approve: flag.default(DEFAULTS.requesterMayApprove),
  plan_approval: flag.default(DEFAULTS.planApproval).describe('A plan waits for a user.'),
  sandbox: enumWord(SandboxMode).prefault(nameOf(SandboxMode, DEFAULTS.sandbox)),
  sources: z.record(z.string(), source),
  runtimes: z.record(z.string(), runtime),
  routing: section({
    local: lowerText.default('').describe('The Forge runtime that tries an execution first.'),
    max_local_risk: enumWord(RiskLevel).prefault(nameOf(RiskLevel, DEFAULTS.maxLocalRisk)),
    require_approval_for_local: flag.default(DEFAULTS.requireApprovalForLocal),
    premium_fallback: flag.default(DEFAULTS.premiumFallback),
  }).prefault({}),
  risk: section({ paths: globs.default([]), words: z.array(lowerText).default([]) })
    .prefault({})
    .describe('What makes an issue high risk, beside the built-in paths and words.'),
  review: section({
    max_levels: count(1, 500).default(DEFAULTS.maxReviewLevels),
    max_rounds: count(1, 100).default(DEFAULTS.maxRounds),
    remind_after: duration(DEFAULTS.remindAfterMs),
  }).prefault({}),
  runs: section({
    max_parallel: count(1, 10_000).default(DEFAULTS.maxParallel),
    max_attempts: count(1, 100).default(DEFAULTS.maxAttempts),
    timeout: duration(DEFAULTS.runTimeoutMs),
    idle_timeout: duration(DEFAULTS.idleTimeoutMs),
    setup_timeout: duration(DEFAULTS.setupTimeoutMs),
    check_timeout: duration(DEFAULTS.checkTimeoutMs),
    check_retries: count(0, 100).default(DEFAULTS.checkRetries),
  }).prefault({}),
  delegation: section({
    max_depth: count(1, 100).default(DEFAULTS.maxDelegationDepth),
    max_waiting_on: count(1, 500).default(DEFAULTS.maxWaitingOn),
  }).prefault({}),
  budgets: section({
    run: section({
      usd: usd.default(DEFAULTS.runUsd),
      tokens: count(1, 4_000_000_000).default(DEFAULTS.runTokens),
    }).prefault({}),
    epic: section({ usd: usd.default(DEFAULTS.epicUsd) }).prefault({}),
    month: section({ usd: usd.default(DEFAULTS.monthUsd) }).prefault({}),
  })
    .prefault({})
    .describe('Caps on the acp and api runtimes.'),
  actions: z
    .record(z.string(), action)
    .default({})
    .describe('Commands, such as a deploy, that a member may ask for.'),
  hosts: gitHosts,
  access,
  notify: sinks,
});

export type Settings = z.output<typeof settingsSchema>;
