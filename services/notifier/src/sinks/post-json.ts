import { STATUS_CODES } from 'node:http';
import { Refusal, type SinkAnswer } from '@cadre/domain';
import { EnvHttpProxyAgent, request } from 'undici';
import { secretIn, type Letter } from './letter.js';

const GONE = 410;
const LONGEST_WAIT_MS = 3_600_000;

const dispatcher = new EnvHttpProxyAgent();

export function urlIn(letter: Letter, name: string): URL {
  const url = URL.parse(secretIn(letter, name));
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Refusal('invalid', `${name} does not hold an https:// or http:// URL`);
}

/** Follows no redirect, and reports nothing that the receiver wrote, which may echo a secret. */
export async function postJson(
  url: URL,
  body: string,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<SinkAnswer> {
  const login = url.username && decodeURIComponent(`${url.username}:${url.password}`);
  const response = await request(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'user-agent': 'Cadre',
      ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
      ...headers,
    },
    body,
    dispatcher,
    signal,
  });
  // The status is the whole answer, so a body that never ends is not waited for.
  response.body.on('error', () => undefined).destroy();

  const { statusCode: status } = response;
  if (status >= 200 && status < 300) return { kind: 'taken' };
  const redirect = status >= 300 && status < 400 ? ', and redirects are not followed' : '';
  return {
    kind: 'failed',
    error: `it answered ${`${status} ${STATUS_CODES[status] ?? ''}`.trim()}${redirect}`,
    final: status === GONE,
    waitMs: retryAfterMs(String(response.headers['retry-after'])),
  };
}

/** The header holds seconds or a date. */
function retryAfterMs(header: string): number {
  const ms = /^\d+$/.test(header) ? Number(header) * 1_000 : Date.parse(header) - Date.now();
  return ms > 0 ? Math.min(ms, LONGEST_WAIT_MS) : 0;
}
