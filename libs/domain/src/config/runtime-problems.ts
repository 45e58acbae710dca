import type { ApiRuntime, CommandRuntime, Config, Plain, Runtime } from '@cadre/contracts';
import {
  at,
  each,
  hostProblem,
  idCheck,
  mountProblem,
  variableProblem,
  type ConfigProblem,
} from './problem.js';
import { unknownName } from './spelling.js';

export const ACP_PROFILES = ['claude', 'codex', 'gemini', 'opencode'] as const;
export const API_PROVIDERS = ['anthropic', 'openai-compatible'] as const;

export type AcpProfile = (typeof ACP_PROFILES)[number];

const HUB_MODEL = /^hf:[\w.-]+\/[\w.-]+(\/.+\.gguf)?$/i;
// The config is kept in the log for good, so the address has no place for a credential.
const BASE_URL = /^https?:\/\/(\w[\w.-]*|\[[\da-f:]+\])(:\d{1,5})?(\/[^\s?#]*)?$/i;

export function runtimeProblems({ runtimes }: Plain<Config>): ConfigProblem[] {
  const nameProblem = idCheck('runtime');
  return each('runtimes', runtimes, ({ name, kind }) => [
    ...at('name', nameProblem(name)),
    ...kindProblems(kind),
  ]);
}

/** The names of the server's variables that a runtime uses. */
export function secretsOf({ kind }: Plain<Runtime>): string[] {
  switch (kind.case) {
    case 'command':
    case 'acp':
      return kind.value.env;
    case 'api':
      return [kind.value.apiKeyEnv].filter(Boolean);
    case 'forge':
    case undefined:
      return [];
  }
}

function kindProblems(kind: Plain<Runtime>['kind']): ConfigProblem[] {
  switch (kind.case) {
    case 'forge': {
      const { model } = kind.value;
      const valid = model === '' || model.startsWith('/') || HUB_MODEL.test(model);
      return at('model', !valid && 'must be hf:OWNER/REPO, hf:OWNER/REPO/FILE.gguf or a path');
    }
    case 'command':
      return programProblems(kind.value);
    case 'acp': {
      const { profile, variables } = kind.value;
      return [
        ...programProblems(kind.value),
        ...at('profile', profile !== '' && choiceProblem('profile', profile, ACP_PROFILES)),
        ...Object.keys(variables).flatMap((name) => at('variables', variableProblem(name))),
      ];
    }
    case 'api':
      return apiProblems(kind.value);
    case undefined:
      return at('type', 'must be forge, command, acp or api');
  }
}

function programProblems(program: Plain<CommandRuntime>): ConfigProblem[] {
  return [
    ...at('command', !program.command[0] && 'name the program to run'),
    ...each('env', program.env, variableProblem),
    ...each('network', program.network, hostProblem),
    ...each('mounts', program.mounts, mountProblem),
  ];
}

function apiProblems(api: Plain<ApiRuntime>): ConfigProblem[] {
  const prices = [api.inputUsd, api.outputUsd, api.cachedInputUsd].filter(
    (usd) => usd !== undefined,
  );
  const whole = api.inputUsd !== undefined && api.outputUsd !== undefined;
  return [
    ...at('provider', choiceProblem('provider', api.provider, API_PROVIDERS)),
    ...at('model', api.model === '' && 'is required'),
    ...at(
      'baseUrl',
      (api.baseUrl !== '' || api.provider !== 'anthropic') &&
        !BASE_URL.test(api.baseUrl) &&
        'must be an address such as https://llm.example.com/v1, with no password or query',
    ),
    ...at('apiKeyEnv', api.apiKeyEnv !== '' && variableProblem(api.apiKeyEnv)),
    ...at(
      'prices',
      prices.length > 0 &&
        !(whole && prices.every((usd) => Number.isFinite(usd) && usd >= 0)) &&
        'give input and output, in dollars for a million tokens',
    ),
    ...at('maxOutputTokens', api.maxOutputTokens < 1 && 'must be at least 1'),
    ...at(
      'contextTokens',
      api.contextTokens < 2 * api.maxOutputTokens && 'must be at least twice max_output_tokens',
    ),
    ...each('network', api.network, hostProblem),
    ...each('mounts', api.mounts, mountProblem),
  ];
}

function choiceProblem(kind: string, name: string, known: readonly string[]): string | undefined {
  return known.includes(name) ? undefined : unknownName(kind, name, known);
}
