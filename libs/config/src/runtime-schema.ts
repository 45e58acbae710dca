import { ACP_PROFILES, API_PROVIDERS } from '@cadre/domain';
import { z } from 'zod';
import {
  byType,
  closed,
  count,
  flag,
  hosts,
  mounts,
  section,
  text,
  texts,
  usd,
  variables,
  word,
} from './field-types.js';

const forge = closed({
  type: z.literal('forge'),
  model: text.default('').describe('hf:OWNER/REPO, hf:OWNER/REPO/FILE.gguf or a path.'),
  verdicts: flag.default(false).describe('Its reviews count as verdicts rather than advice.'),
});

const program = {
  command: z.array(z.string()).describe('The program and its arguments.'),
  env: texts.default([]).describe('Names of the variables passed to it.'),
  network: hosts.describe('Hosts that it may reach.'),
  mounts,
};

const command = closed({ type: z.literal('command'), ...program });

const acp = closed({
  type: z.literal('acp'),
  ...program,
  profile: word(ACP_PROFILES).optional().describe("Default: known from the program's name."),
  variables: variables.describe(
    'Variables with their values. They are recorded, so keep secrets out.',
  ),
});

const api = closed({
  type: z.literal('api'),
  provider: word(API_PROVIDERS),
  base_url: text.default('').describe("Default for anthropic: the provider's own."),
  model: text,
  api_key_env: text
    .optional()
    .describe('The variable that holds the key. Default for anthropic: ANTHROPIC_API_KEY.'),
  prices: section({ input: usd, output: usd, cached_input: usd.optional() })
    .optional()
    .describe('Dollars for a million tokens. Without them, cost is unknown.'),
  context_tokens: count(2_000, 100_000_000)
    .default(128_000)
    .describe('How much the model reads at once.'),
  max_output_tokens: count(1, 1_000_000).default(8_192).describe('The longest reply.'),
  network: hosts.describe('Hosts that its commands may reach.'),
  mounts,
});

export const runtime = byType([forge, command, acp, api]);
