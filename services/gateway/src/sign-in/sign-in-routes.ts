import type { IncomingMessage, ServerResponse } from 'node:http';
import { AccessRole } from '@cadre/contracts';
import { asUser, messageOf, Refusal, type RefusalCode } from '@cadre/domain';
import { EventLog, SHARED } from '@cadre/event-log';
import { Endpoints, Logger, Settings } from '@cadre/platform';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import * as oidc from 'openid-client';
import { Authenticator } from '../authenticator.js';
import { IdentityProvider } from './identity-provider.js';
import { localPath } from './local-path.js';

/** It returns where the browser goes next. */
type Route = (url: URL, request: IncomingMessage, response: ServerResponse) => Promise<string>;

const CALLBACK = '/auth/callback';
const ATTEMPT_SECONDS = 600;
const HEADERS = {
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'content-type': 'text/plain; charset=utf-8',
  'x-content-type-options': 'nosniff',
};
const STATUSES: Partial<Record<RefusalCode, number>> = {
  unauthenticated: 401,
  not_found: 404,
  unavailable: 503,
};

/** Signs a browser in. The attempt travels in a cookie and the session is in the log, so any replica can finish it. */
@Injectable()
export class SignInRoutes implements OnModuleInit {
  constructor(
    private readonly settings: Settings,
    private readonly endpoints: Endpoints,
    private readonly provider: IdentityProvider,
    private readonly authenticator: Authenticator,
    private readonly log: EventLog,
    private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    for (const [path, route] of [
      ['/auth/login', this.login],
      [CALLBACK, this.callback],
    ] as const)
      this.endpoints.serve(path, (request, response) => void this.answer(route, request, response));
  }

  private readonly login: Route = async (url, _, response) => {
    const next = localPath(url.searchParams.get('next') || '/');
    const { client, scopes } = await this.provider.discover();
    const state = oidc.randomState();
    const nonce = oidc.randomNonce();
    const verifier = oidc.randomPKCECodeVerifier();
    const attempt = new URLSearchParams({ nonce, verifier, next }).toString();
    response.setHeader('set-cookie', cookie(url, state, attempt, ATTEMPT_SECONDS));
    return oidc.buildAuthorizationUrl(client, {
      redirect_uri: new URL(CALLBACK, url).href,
      scope: scopes.filter((scope) => scope !== 'offline_access').join(' '),
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      state,
      nonce,
    }).href;
  };

  private readonly callback: Route = async (url, request, response) => {
    const { client, sessionMs } = await this.provider.discover();
    const state = url.searchParams.get('state') ?? '';
    const { nonce, verifier, next = '/' } = attemptIn(request, cookieName(url, state));
    if (!nonce || !verifier)
      throw new Refusal(
        'unauthenticated',
        `this sign-in is too old, or began elsewhere; start again at ${url.origin}`,
      );
    response.setHeader('set-cookie', cookie(url, state, '', 0));
    const path = localPath(next);
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await oidc.authorizationCodeGrant(client, url, checks).catch(turnedAway);
    const { user, groups } = await this.provider.verify(tokens.id_token ?? '');
    const expiresMs = this.log.now() + sessionMs;
    const { token } = await this.authenticator.issue(
      SHARED,
      { user, groups: [...groups], role: AccessRole.UNSPECIFIED, expiresMs },
      { cause: 'SignIn', actor: asUser(user) },
    );
    return `${path}#token=${token}`;
  };

  private async answer(
    route: Route,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    try {
      const location = await route(this.publicUrlOf(request), request, response);
      response.writeHead(303, { ...HEADERS, location }).end();
    } catch (err) {
      const isRefusal = err instanceof Refusal;
      if (!isRefusal) this.logger.error({ err }, 'a sign-in failed');
      const cause = isRefusal ? err.message : "an internal error, which is in the gateway's log";
      response
        .writeHead(isRefusal ? (STATUSES[err.code] ?? 400) : 500, HEADERS)
        .end(`You are not signed in: ${cause}\n`);
    }
  }

  /** A false `Host` gains nothing, since the provider returns only to registered addresses. */
  private publicUrlOf({ url = '', headers, socket }: IncomingMessage): URL {
    const own = `${'encrypted' in socket ? 'https' : 'http'}://${headers.host ?? ''}`;
    const base = this.settings.publicUrl ?? own;
    if (!URL.canParse(url, base)) throw new Refusal('invalid', 'the request names no host');
    return new URL(url, base);
  }
}

/** One for each attempt, so that two tabs can sign in at once. No other subdomain can set a `__Host-` one. */
function cookieName({ protocol }: URL, state: string): string {
  return `${protocol === 'https:' ? '__Host-' : ''}cadre-sign-in-${state}`;
}

function cookie(url: URL, state: string, value: string, seconds: number): string {
  const secure = url.protocol === 'https:' ? '; Secure' : '';
  return `${cookieName(url, state)}=${value}; Max-Age=${seconds}; Path=/; HttpOnly; SameSite=Lax${secure}`;
}

function attemptIn({ headers }: IncomingMessage, name: string): Partial<Record<string, string>> {
  const pair = headers.cookie?.split(/; */).find((each) => each.startsWith(`${name}=`));
  return Object.fromEntries(new URLSearchParams(pair?.slice(name.length + 1)));
}

function turnedAway(cause: unknown): never {
  const { error, error_description: description } = cause as Partial<oidc.ResponseBodyError>;
  const why = description ?? error ?? messageOf(cause);
  throw new Refusal('unauthenticated', `the sign-in at the identity provider failed: ${why}`);
}
