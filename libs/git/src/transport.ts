import { Refusal } from '@cadre/domain';
import { complaint, type GitResult, runGit, userEnvironment } from './git-process.js';
import type { Remote } from './remote-url.js';

const LOGIN_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$CADRE_GIT_USER" "$CADRE_GIT_PASSWORD"; }; f`;
const LISTING_TIMEOUT_MS = 60_000;
const TRANSFER_TIMEOUT_MS = 60 * 60_000;

export const FETCH_ONLY = [
  '--no-tags',
  '--no-prune',
  '--no-recurse-submodules',
  '--no-write-fetch-head',
];

/** Runs a git command that talks to a source, with its host's credential or else the user's own means. */
export async function talkTo(
  { url, access, ...remote }: Remote,
  args: readonly string[],
  gitDir?: string,
): Promise<GitResult> {
  const login = (await access?.login(args[0] === 'push' ? 'write' : 'read')) ?? remote.login;
  const caFile = await access?.caFile();
  const settings: [string, string][] = [
    ['http.lowSpeedLimit', '1'],
    ['http.lowSpeedTime', '120'],
  ];
  if (login) {
    // The empty value sets the user's helpers aside, which would store the password.
    // Cadre's own answers for this server only, and not for one that it redirects to.
    const helper = `credential.${new URL(url).origin}.helper`;
    settings.push(['credential.helper', ''], [helper, LOGIN_HELPER]);
  }
  return runGit(args, {
    cwd: '/',
    env: {
      ...userEnvironment(settings),
      ...(caFile && { GIT_SSL_CAINFO: caFile }),
      GIT_DIR: gitDir,
      CADRE_GIT_USER: login?.username,
      CADRE_GIT_PASSWORD: login?.password,
    },
    accept: 'any',
    detached: true,
    timeout: gitDir ? TRANSFER_TIMEOUT_MS : LISTING_TIMEOUT_MS,
  });
}

export function unreachable({ url, access }: Remote, result: GitResult): Refusal {
  const unset = access?.unsetVariable();
  return new Refusal(
    'unavailable',
    `cannot reach ${url} (${complaint(result)}): check the address and your access to it${unset ? `; ${unset} is not set` : ''}`,
  );
}
