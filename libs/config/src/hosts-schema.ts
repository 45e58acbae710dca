import { HostType, type GitHost, type Plain } from '@cadre/contracts';
import { DEFAULT_POLL_INTERVAL_MS, usualApiUrl } from '@cadre/domain';
import { z } from 'zod';
import { duration, enumWord, section, text } from './field-types.js';

const required = text.min(1, { error: 'is required' });

const gitHost = section({
  type: enumWord(HostType).prefault('github'),
  api_url: text.default('').describe("Default: where GitHub serves this host's API."),
  token_env: text
    .default('')
    .describe('The variable with a token that may push and open pull requests.'),
  app: section({
    id: required.describe("The app's id, or its client id."),
    private_key_env: required.describe('The variable with its private key, as PEM.'),
  })
    .optional()
    .describe('A GitHub App, in place of token_env.'),
  read_token_env: text.default('').describe('The variable with a token for fetching.'),
  ca_file: text.default('').describe('A PEM file with the authorities that vouch for the host.'),
  poll_interval: duration(DEFAULT_POLL_INTERVAL_MS),
});

export const gitHosts = z
  .record(z.string(), gitHost)
  .default({})
  .describe("Credentials for the servers in the sources' URLs, by host name.");

/** `pathOf` resolves a path against the workspace folder. */
export function toGitHosts(
  hosts: z.output<typeof gitHosts>,
  pathOf: (path: string) => string,
): Plain<GitHost>[] {
  return Object.entries(hosts).map(([key, host]) => {
    const name = key.trim().toLowerCase().replace(/:443$/, '');
    return {
      name,
      type: host.type,
      apiUrl: host.api_url.replace(/\/+$/, '') || usualApiUrl(name),
      tokenEnv: host.token_env,
      ...(host.app && { app: { id: host.app.id, privateKeyEnv: host.app.private_key_env } }),
      readTokenEnv: host.read_token_env,
      caFile: pathOf(host.ca_file),
      pollIntervalMs: host.poll_interval,
    };
  });
}
