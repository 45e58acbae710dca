import { readFile } from 'node:fs/promises';
import type { GitHost, Plain } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';

export function isSet(variable: string): boolean {
  return !!process.env[variable]?.trim();
}

/** The variable with the host's credential for pushing. Empty when it has none. */
export function pushVariable({ tokenEnv, app }: Plain<GitHost>): string {
  return app?.privateKeyEnv ?? tokenEnv;
}

export function secretIn(variable: string): string {
  const secret = process.env[variable]?.trim();
  if (secret) return secret;
  throw new Refusal('invalid', `${variable} is not set: export it where the integrator runs`);
}

/** A header with anything else in it fails with an error that quotes it. */
export function tokenIn(variable: string): string {
  const token = secretIn(variable);
  if (/^[!-~]+$/.test(token)) return token;
  throw new Refusal('invalid', `${variable} must hold a token and nothing else`);
}

/** The certificates in a host's `ca_file`. */
export async function authoritiesIn(file: string): Promise<string> {
  const pem = await readFile(file, 'utf8').catch(() => '');
  if (pem.includes('-----BEGIN CERTIFICATE-----')) return pem;
  throw new Refusal('invalid', `${file} cannot be read, or holds no PEM certificate: mend ca_file`);
}
