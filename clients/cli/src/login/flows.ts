import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, Refusal } from '@cadre/domain';
import * as oidc from 'openid-client';
import type { Credentials } from './logins.js';
import { credentialsOf, providerFailure } from './provider-client.js';

export interface Flow {
  readonly client: oidc.Configuration;
  readonly scopes: readonly string[];
  readonly say: (text: string) => void;
}

const PATIENCE_MS = 10 * 60_000;

/** The authorization code flow with PKCE. The browser comes back to a port on loopback. */
export async function inBrowser(
  { client, scopes, say }: Flow,
  { port, browser }: { port: number; browser: string },
): Promise<Credentials> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error: unknown) => {
    throw new Refusal('invalid', `${messageOf(error)}; name another --port, or use --device`);
  });
  try {
    const callback = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
    const checks = {
      expectedState: oidc.randomState(),
      expectedNonce: oidc.randomNonce(),
      pkceCodeVerifier: oidc.randomPKCECodeVerifier(),
    };
    const { href } = oidc.buildAuthorizationUrl(client, {
      redirect_uri: callback,
      scope: scopes.join(' '),
      state: checks.expectedState,
      nonce: checks.expectedNonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
      code_challenge_method: 'S256',
      // Without it, a provider may leave out the refresh token.
      ...(scopes.includes('offline_access') && { prompt: 'consent' }),
    });
    say(`Sign in at ${href}\nWith no browser on this machine, use: cadre login --device`);
    // The address is on the screen, so a missing browser is no failure.
    spawn(browser, [href], { stdio: 'ignore', detached: true })
      .on('error', () => undefined)
      .unref();
    const answer = await returnTo(server, callback, checks.expectedState);
    return credentialsOf(
      await oidc.authorizationCodeGrant(client, answer, checks).catch(providerFailure),
    );
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

/** The device flow, for a machine with no browser. */
export async function onAnotherDevice({ client, scopes, say }: Flow): Promise<Credentials> {
  if (!client.serverMetadata().device_authorization_endpoint)
    throw new Refusal('invalid', 'the identity provider has no device flow; leave out --device');
  const device = await oidc
    .initiateDeviceAuthorization(client, { scope: scopes.join(' ') })
    .catch(providerFailure);
  const page = device.verification_uri_complete ?? device.verification_uri;
  say(`On any device, open ${page} and give the code ${device.user_code}`);
  return credentialsOf(
    await oidc.pollDeviceAuthorizationGrant(client, device).catch(providerFailure),
  );
}

/** Any page can call a port on loopback, so only the request with this attempt's state counts. */
async function returnTo(server: Server, callback: string, state: string): Promise<URL> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const requests = on(server, 'request', { signal }) as AsyncIterable<
    [IncomingMessage, ServerResponse]
  >;
  try {
    for await (const [{ url = '' }, response] of requests) {
      const answer = new URL(callback);
      answer.search = url.replace(/^[^?]*/, '');
      const isOurs = answer.searchParams.get('state') === state;
      response
        .writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain' })
        .end(isOurs ? 'You can close this page, and go back to the terminal.\n' : '');
      if (isOurs) return answer;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  throw new Refusal('unauthenticated', 'nobody signed in within 10 minutes; run: cadre login');
}
