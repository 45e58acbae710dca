import { Refusal } from '@cadre/domain';
import { complaint, type GitResult, runGit, userEnvironment } from './git-process.js';
import type { Remote } from './remote-url.js';

const LOGIN_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$CADRE_GIT_USER" "$CADRE_GIT_PASSWORD"; }; f`;
const LISTING_TIMEOUT_MS = 60_000;
const TRANSFER_TIMEOUT_MS = 60 * 60_000;

/** Runs a git command that talks to a source, with the user's ssh keys and credential helpers. */
export function talkTo(
  { login }: Remote,
  args: readonly string[],
  gitDir?: string,
): Promise<GitResult> {
  const settings: [string, string][] = [
    ['http.lowSpeedLimit', '1'],
    ['http.lowSpeedTime', '120'],
  ];
  // The empty value sets the user's helpers aside, which would store the password.
  if (login) settings.push(['credential.helper', ''], ['credential.helper', LOGIN_HELPER]);
  return runGit(args, {
    cwd: '/',
    env: {
      ...userEnvironment(settings),
      GIT_DIR: gitDir,
      CADRE_GIT_USER: login?.username,
      CADRE_GIT_PASSWORD: login?.password,
    },
    accept: 'any',
    detached: true,
    timeout: gitDir ? TRANSFER_TIMEOUT_MS : LISTING_TIMEOUT_MS,
  });
}

export function unreachable({ url }: Remote, result: GitResult): Refusal {
  return new Refusal(
    'unavailable',
    `cannot reach ${url} (${complaint(result)}): check the address and your access to it`,
  );
}
