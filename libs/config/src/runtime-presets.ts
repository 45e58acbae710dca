import { Refusal, unknownName, type AcpProfile } from '@cadre/domain';
import { parse } from 'node:path';

/** A runtime as `cadre init` writes it. */
export interface RuntimePreset {
  readonly name: string;
  readonly note: string;
  readonly settings: Readonly<Record<string, string | readonly string[]>>;
}

interface KnownAgent {
  readonly npm: string;
  readonly command: readonly string[];
  readonly env: readonly string[];
  readonly network: readonly string[];
}

const AGENTS: Readonly<Record<AcpProfile, KnownAgent>> = {
  claude: {
    npm: '@agentclientprotocol/claude-agent-acp',
    command: ['claude-agent-acp'],
    env: ['ANTHROPIC_API_KEY'],
    network: ['api.anthropic.com'],
  },
  codex: {
    npm: '@agentclientprotocol/codex-acp',
    command: ['codex-acp'],
    env: ['OPENAI_API_KEY'],
    network: ['api.openai.com'],
  },
  gemini: {
    npm: '@google/gemini-cli',
    command: ['gemini', '--acp'],
    env: ['GEMINI_API_KEY'],
    network: ['generativelanguage.googleapis.com'],
  },
  opencode: {
    npm: 'opencode-ai',
    command: ['opencode', 'acp'],
    env: ['ANTHROPIC_API_KEY'],
    network: ['api.anthropic.com', 'models.dev'],
  },
};

const PRESETS: readonly RuntimePreset[] = [
  ...Object.entries(AGENTS).map(([name, { npm, ...settings }]) => ({
    name,
    note: `Needs \`npm install -g ${npm}\`, and ${settings.env.join(', ')} where Cadre runs.`,
    settings: { type: 'acp', ...settings },
  })),
  {
    name: 'anthropic',
    note: 'To count cost, add prices: { input: USD, output: USD }, each for a million tokens.',
    settings: {
      type: 'api',
      provider: 'anthropic',
      model: 'claude-sonnet-4-5',
      api_key_env: 'ANTHROPIC_API_KEY',
    },
  },
  {
    name: 'openai-compatible',
    note: "These are Ollama's address and one of its models. For a key, add api_key_env: NAME.",
    settings: {
      type: 'api',
      provider: 'openai-compatible',
      base_url: 'http://127.0.0.1:11434/v1',
      model: 'qwen3-coder',
    },
  },
];

/** Undefined for the Forge, which every workspace starts with. */
export function presetNamed(typed: string): RuntimePreset | undefined {
  const wanted = typed.trim().toLowerCase();
  const preset = PRESETS.find(({ name }) => name === wanted);
  if (preset || wanted === 'forge') return preset;
  const known = ['forge', ...PRESETS.map(({ name }) => name)];
  throw new Refusal('invalid', unknownName('runtime', typed, known));
}

/** The known agent that a command starts, directly or through a launcher. Empty for none. */
export function profileOf(command: readonly string[]): string {
  const programs = command.slice(0, 2).map((word) => parse(word).name);
  return (
    Object.entries(AGENTS).find(([, agent]) => programs.includes(agent.command[0] ?? ''))?.[0] ?? ''
  );
}

export function installHint(profile: string): string | undefined {
  return Object.hasOwn(AGENTS, profile)
    ? `npm install -g ${AGENTS[profile as AcpProfile].npm}`
    : undefined;
}
