import { distinct, messageOf, personOf, Refusal, type Person } from '@cadre/domain';
import { Logger, Settings } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import { createRemoteJWKSet, errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import {
  allowInsecureRequests,
  ClientSecretBasic,
  ClientSecretPost,
  discovery,
  None,
  type ClientAuth,
  type Configuration,
} from 'openid-client';
import { oidcSettings, type OidcSettings } from './oidc-settings.js';

export interface Discovered extends Omit<OidcSettings, 'scopes'> {
  readonly client: Configuration;
  readonly scopes: string[];
  readonly keys: JWTVerifyGetKey;
}

export class ExpiredSignIn extends Refusal {
  constructor() {
    super('unauthenticated', 'the sign-in has expired; sign in again, as with: cadre login');
  }
}

const USUAL_SCOPES = ['email', 'profile', 'groups', 'offline_access'];
const TIMEOUT_SECONDS = 10;
const CLOCK_SKEW_SECONDS = 10;
/** A token under an unknown key has the keys fetched again, but no more often than this. */
const KEYS_COOLDOWN_MS = 1_000;

/** The deployment's OpenID Connect provider. It is first called when somebody signs in, so tokens work while it is down. */
@Injectable()
export class IdentityProvider {
  readonly settings: OidcSettings | undefined;
  private discovered: Promise<Discovered> | undefined;

  constructor(
    { variables }: Settings,
    private readonly logger: Logger,
  ) {
    this.settings = oidcSettings(variables);
  }

  async discover(): Promise<Discovered> {
    if (!this.settings)
      throw new Refusal('not_found', 'this server has no single sign-on; use a token');
    this.discovered ??= discover(this.settings).catch((error: unknown) => {
      this.discovered = undefined;
      throw this.outage(error);
    });
    return this.discovered;
  }

  async verify(jwt: string): Promise<Person> {
    const { keys, issuer, audiences, claims } = await this.discover();
    const keyFor: JWTVerifyGetKey = async (header, token) => {
      try {
        return await keys(header, token);
      } catch (error) {
        throw isFaultOfToken(error) ? error : this.outage(error);
      }
    };
    try {
      const { payload } = await jwtVerify(jwt, keyFor, {
        issuer,
        audience: audiences,
        requiredClaims: ['exp', 'sub'],
        clockTolerance: CLOCK_SKEW_SECONDS,
      });
      return personOf(payload, claims);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      if (error instanceof errors.JWTExpired) throw new ExpiredSignIn();
      throw new Refusal('unauthenticated', `the token is not valid: ${messageOf(error)}`);
    }
  }

  private outage(err: unknown): Refusal {
    this.logger.warn({ err }, 'the identity provider could not be read');
    return new Refusal(
      'unavailable',
      `the identity provider ${this.settings?.issuer ?? ''} could not be read: ${messageOf(err)}`,
    );
  }
}

async function discover(settings: OidcSettings): Promise<Discovered> {
  const { issuer, clientId, clientSecret } = settings;
  const client = await discovery(new URL(issuer), clientId, {}, authWith(clientSecret), {
    timeout: TIMEOUT_SECONDS,
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- the settings allow it on loopback alone
    execute: issuer.startsWith('http:') ? [allowInsecureRequests] : [],
  });
  const metadata = client.serverMetadata();
  const offered = USUAL_SCOPES.filter((scope) => metadata.scopes_supported?.includes(scope));
  return {
    ...settings,
    client,
    issuer: metadata.issuer,
    scopes: distinct(['openid', ...(settings.scopes ?? offered)]),
    keys: createRemoteJWKSet(new URL(metadata.jwks_uri ?? ''), {
      cooldownDuration: KEYS_COOLDOWN_MS,
    }),
  };
}

/** A client has `client_secret_basic` unless it was registered otherwise, or its provider lacks that. */
function authWith(secret: string | undefined): ClientAuth {
  if (!secret) return None();
  return (server, ...rest) => {
    const hasBasic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic');
    (hasBasic === false ? ClientSecretPost : ClientSecretBasic)(secret)(server, ...rest);
  };
}

function isFaultOfToken(error: unknown): boolean {
  return [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported].some(
    (kind) => error instanceof kind,
  );
}
