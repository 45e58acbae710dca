import type { GitHost, Plain } from '@cadre/contracts';
import { z } from 'zod';
import { section } from './field-types.js';

export const gitHosts = z.record(z.string(), section({})).default({});

/** `pathOf` resolves a path against the workspace folder. */
export function toGitHosts(
  hosts: z.output<typeof gitHosts>,
  pathOf: (path: string) => string,
): Plain<GitHost>[] {
  return Object.keys(hosts).map((name) => ({ name: pathOf(name) }));
}
