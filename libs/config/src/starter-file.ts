import { nameOf, SourceRole } from '@cadre/contracts';
import { distinct, knownHostOf, type ProposedCommands } from '@cadre/domain';
import { stringify } from 'yaml';
import type { RuntimePreset } from './runtime-presets.js';

export interface StarterSource extends ProposedCommands {
  readonly name: string;
  readonly repo: string;
  readonly role: SourceRole;
}

/** The `cadre.yaml` that a new workspace starts with. */
export function starterFile(
  name: string,
  user: string,
  sources: readonly StarterSource[],
  preset?: RuntimePreset,
): string {
  return `# Paths are relative to this folder. The team's cards are in team/.
workspace: ${inline(name)}

# How much review a change gets: low, medium or high.
autonomy: medium

# Who must say yes before a change lands: NAME, group:NAME or member:ID.
approvers: ${inline([user])}

# Whether a plan waits for you before its issues start.
plan_approval: false

sources:
${sources.map(sourceLines).join('\n\n')}
${hostLines(sources)}
runtimes:
  # The local model. To choose one, add model: hf:OWNER/REPO or a path.
  forge:
    type: forge
${preset ? presetLines(preset) : ''}`;
}

function hostLines(sources: readonly StarterSource[]): string {
  const entries = sources
    .flatMap(({ repo }) => knownHostOf(repo) ?? [])
    .map(({ name, tokenEnv }) => `  ${inline(name)}:\n    token_env: ${tokenEnv}`);
  if (entries.length === 0) return '';
  return `
# The variable must hold a token that may push and open pull requests. \`cadre doctor\` tries it.
hosts:
${distinct(entries).join('\n')}
`;
}

function presetLines({ name, note, settings }: RuntimePreset): string {
  const lines = Object.entries(settings).map(([key, value]) => `${key}: ${inline(value)}`);
  return `  # ${note}
  ${name}:
    ${lines.join('\n    ')}

# The local model tries an execution first. Remove this to give all work to ${name}.
routing:
  local: forge
`;
}

function sourceLines(source: StarterSource): string {
  const { name, repo, role, setup, check, network } = source;
  const lines = [
    `repo: ${inline(repo)}`,
    `# role: ${nameOf(SourceRole, role)} # as detected`,
    knownHostOf(repo) && 'delivery: pull-request # or push',
    setup && `setup: ${inline(setup)}`,
    network.length > 0 && `network: ${inline(network)} # the hosts that set-up may reach`,
    check
      ? `check: ${inline(check)}`
      : '# check: COMMAND # without one, changes are marked unchecked',
  ];
  return [`  ${inline(name)}:`, ...lines.filter(Boolean)].join('\n    ');
}

function inline(value: string | readonly string[]): string {
  // Only an escaped no-break space is read back as one.
  if (value.includes('\u00a0')) return JSON.stringify(value).replaceAll('\u00a0', '\\u00a0');
  return stringify(value, {
    collectionStyle: 'flow',
    flowCollectionPadding: false,
    blockQuote: false,
    lineWidth: 0,
  }).trim();
}
