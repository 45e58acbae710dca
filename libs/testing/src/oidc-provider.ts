import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT, type JWK, type JWTPayload } from 'jose';
import type { Configuration, default as Provider } from 'oidc-provider';

export interface OidcProvider {
  readonly issuer: string;
  /** What makes a gateway use this provider. Any loopback port may be its address. */
  readonly variables: Record<string, string>;
  /** Claims by the name typed at sign-in. `dana` has the verified address dana@example.com unless these say otherwise. */
  readonly accounts: Map<string, JWTPayload>;
  /** For ID tokens from now on. */
  idTokenSeconds: number;
  /** An ID token under the key in use, with `claims` in place of the right ones. */
  idToken(name: string, claims?: JWTPayload): Promise<string>;
  /** Signs with a new key from now on, and publishes only that. */
  rotateKey(): Promise<void>;
  stop(): Promise<void>;
}

const CONSOLE = { id: 'cadre', secret: 'a secret: with + and %' };
const CLI = 'cadre-cli';
const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';
const HOUR = 3_600;

/** The `oidc-provider` library on loopback. Its sign-in page has the field "Name" and the button "Sign in". */
export async function startOidcProvider(): Promise<OidcProvider> {
  const { default: Library } = await import('oidc-provider');
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  let key: JWK;

  const claimsOf = (name: string): JWTPayload & { sub: string } => ({
    ...{ email: `${name}@example.com`, email_verified: true },
    ...started.accounts.get(name),
    sub: name,
  });
  const started: OidcProvider = {
    issuer,
    variables: {
      CADRE_OIDC_ISSUER: issuer,
      CADRE_OIDC_CLIENT_ID: CONSOLE.id,
      CADRE_OIDC_CLIENT_SECRET: CONSOLE.secret,
      CADRE_OIDC_CLI_CLIENT_ID: CLI,
    },
    accounts: new Map(),
    idTokenSeconds: HOUR,
    idToken: (name, claims) =>
      new SignJWT({
        ...claimsOf(name),
        iss: issuer,
        aud: CLI,
        exp: Date.now() / 1_000 + HOUR,
        ...claims,
      })
        .setProtectedHeader({ alg: 'RS256', kid: key.kid })
        .sign(key),
    async rotateKey() {
      const { privateKey } = await generateKeyPair('RS256', { extractable: true });
      key = { ...(await exportJWK(privateKey)), kid: randomUUID() };
      const provider = new Library(issuer, {
        ...configuration(() => started.idTokenSeconds),
        jwks: { keys: [{ ...key }] },
        findAccount: (_, accountId) => ({ accountId, claims: () => claimsOf(accountId) }),
      });
      const answer = provider.callback();
      server.removeAllListeners('request').on('request', (request, response) => {
        if (!request.url?.startsWith('/interaction/')) void answer(request, response);
        else interact(provider, request, response).catch(() => response.writeHead(400).end());
      });
    },
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
  await started.rotateKey();
  return started;
}

function configuration(idTokenSeconds: () => number): Configuration {
  const page = (body: string): string =>
    `<!doctype html><html lang="en"><title>Sign in</title>${body}`;
  return {
    // A native client's loopback address matches on any port.
    clients: [
      {
        client_id: CONSOLE.id,
        client_secret: CONSOLE.secret,
        application_type: 'native',
        redirect_uris: ['http://127.0.0.1/auth/callback'],
      },
      {
        client_id: CLI,
        application_type: 'native',
        token_endpoint_auth_method: 'none',
        grant_types: ['authorization_code', 'refresh_token', DEVICE_GRANT],
        redirect_uris: ['http://127.0.0.1/callback'],
      },
    ],
    claims: { email: ['email', 'email_verified'], groups: ['groups'] },
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    cookies: { keys: [randomUUID()] },
    // The library's own pages load a font from another host.
    renderError: (context, { error }) => void (context.body = page(error)),
    features: {
      devInteractions: { enabled: false },
      revocation: { enabled: true },
      deviceFlow: {
        enabled: true,
        userCodeConfirmSource: (context, form) => void (context.body = page(form)),
        successSource: (context) => void (context.body = page('Signed in.')),
      },
    },
    ttl: {
      ...{ AccessToken: HOUR, DeviceCode: HOUR, Grant: HOUR, Interaction: HOUR },
      ...{ RefreshToken: HOUR, Session: HOUR, IdToken: idTokenSeconds },
    },
  };
}

/** One form stands for both the login and the consent. */
async function interact(
  provider: Provider,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { params, uid } = await provider.interactionDetails(request, response);
  if (request.method === 'GET') {
    const form = `<form method="post" action="/interaction/${uid}"><label>Name <input name="name"></label><button>Sign in</button></form>`;
    return void response.writeHead(200, { 'content-type': 'text/html' }).end(form);
  }
  const accountId = new URLSearchParams(await text(request)).get('name');
  if (!accountId)
    return provider.interactionFinished(request, response, { error: 'access_denied' });
  const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  const consent = { grantId: await grant.save() };
  await provider.interactionFinished(request, response, { login: { accountId }, consent });
}
