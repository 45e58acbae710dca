import type { GitHost, Plain } from '@cadre/contracts';
import { clip, oneLine, Refusal } from '@cadre/domain';
import type { RequestError } from '@octokit/request-error';
import { pushVariable } from '../credentials.js';

type Answer = Pick<NonNullable<RequestError['response']>, 'status' | 'headers' | 'data'>;

const MINUTE_MS = 60_000;
const LONGEST_PAUSE_MS = 60 * MINUTE_MS;

/** How long GitHub wants no request after this answer, if it limits them. */
export function pauseAfter(
  { status, headers, data }: Answer,
  limitedInARow: number,
): number | undefined {
  const refused = status === 403 || status === 429;
  const pause = (ms: number): number =>
    Math.min(Number.isFinite(ms) ? Math.max(ms, 1_000) : MINUTE_MS, LONGEST_PAUSE_MS);
  if (refused && headers['retry-after']) return pause(Number(headers['retry-after']) * 1_000);
  if (headers['x-ratelimit-remaining'] === '0') {
    // By the host's clock, which need not agree with this one.
    const now = headers.date ? Date.parse(headers.date) : Date.now();
    return pause(Number(headers['x-ratelimit-reset']) * 1_000 - now);
  }
  const isSecondary = status === 429 || (refused && /rate limit|abuse/i.test(JSON.stringify(data)));
  return isSecondary ? pause(MINUTE_MS * 2 ** limitedInARow) : undefined;
}

export function refusalFor(host: Plain<GitHost>, error: RequestError): Refusal {
  const { status, response } = error;
  const words = clip(oneLine(error.message.replace(/ - https:\S+$/, '')), 300);
  const said = `${host.name} answered ${status} (${words})`;
  const credential = host.app ? `the app ${host.app.id}` : `the token in ${pushVariable(host)}`;
  if (!response) {
    return /certificate/i.test(words)
      ? new Refusal('invalid', `${host.apiUrl} is not trusted (${words}): set the host's ca_file`)
      : new Refusal('unavailable', `cannot reach ${host.apiUrl} (${words})`);
  }
  if (status === 401) return new Refusal('unauthenticated', `${said}: renew ${credential}`);
  if (status === 403) {
    const wanted = response.headers['x-accepted-github-permissions'] ?? 'access to the repository';
    return new Refusal('forbidden', `${said}: give ${credential} ${oneLine(wanted)}`);
  }
  if (status === 404) {
    return new Refusal(
      'not_found',
      `${said}: check repo and api_url, and that ${credential} may see the repository`,
    );
  }
  // What a failing server says is often a whole page, and differs every time.
  if (status >= 500 || status === 408)
    return new Refusal('unavailable', `${host.name} answered ${status}`);
  return new Refusal(status === 422 ? 'wrong_state' : 'invalid', said);
}

/** For `catch`: a refusal of this kind is an answer, and gives `undefined`. */
export function unless(code: Refusal['code']): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Refusal && error.code === code) return undefined;
    throw error;
  };
}
