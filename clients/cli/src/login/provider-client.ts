import { isSafeIssuer, messageOf, Refusal } from '@cadre/domain';
import * as oidc from 'openid-client';
import type { Credentials, Login } from './logins.js';

type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

const TIMEOUT_SECONDS = 15;
/** The part of its life for which an ID token is used. */
const USEFUL_LIFE = 0.8;

/** The command line is a public client: it has no secret. */
export async function connect({
  issuer,
  clientId,
}: Pick<Login, 'issuer' | 'clientId'>): Promise<oidc.Configuration> {
  if (!isSafeIssuer(issuer))
    throw new Refusal('invalid', `the identity provider ${issuer} does not use https`);
  return oidc
    .discovery(new URL(issuer), clientId, {}, oidc.None(), {
      timeout: TIMEOUT_SECONDS,
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- on loopback alone, as checked above
      execute: issuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [],
    })
    .catch(providerFailure);
}

export function credentialsOf(tokens: Tokens): Credentials {
  const claims = tokens.claims();
  if (!claims || !tokens.id_token)
    throw new Refusal('unauthenticated', 'the provider sent no ID token; run: cadre login');
  return {
    idToken: tokens.id_token,
    renewAt: Date.now() + (claims.exp - claims.iat) * 1_000 * USEFUL_LIFE,
    ...(tokens.refresh_token && { refreshToken: tokens.refresh_token }),
  };
}

export async function renew(login: Login): Promise<Credentials> {
  const ended = new Refusal(
    'unauthenticated',
    `the login has ended; run: cadre login ${login.address}`,
  );
  if (!login.refreshToken) throw ended;
  const tokens = await oidc
    .refreshTokenGrant(await connect(login), login.refreshToken)
    .catch((error: unknown) => {
      if (error instanceof oidc.ResponseBodyError && error.error === 'invalid_grant') throw ended;
      return providerFailure(error);
    });
  return credentialsOf(tokens);
}

export async function revoke(login: Login): Promise<void> {
  if (!login.refreshToken) return;
  const client = await connect(login);
  if (client.serverMetadata().revocation_endpoint)
    await oidc.tokenRevocation(client, login.refreshToken).catch(providerFailure);
}

export function providerFailure(cause: unknown): never {
  const { error, error_description: description } = cause as Partial<oidc.ResponseBodyError>;
  throw error
    ? new Refusal('unauthenticated', `the identity provider refused: ${description ?? error}`)
    : new Refusal('unavailable', `the identity provider could not be used: ${messageOf(cause)}`);
}
