import type { GitHost, HostApp, Plain } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { LRUCache } from 'lru-cache';
import signAsApp from 'universal-github-app-jwt';
import type { Login, Need } from '../../remote-url.js';
import { secretIn, tokenIn } from '../credentials.js';
import type { Host, PullRequests } from '../host-port.js';
import { CheckReader } from './check-reader.js';
import { Connection, type Credential, type Repository } from './connection.js';
import { GitHubPullRequests } from './pull-requests.js';
import { ReviewReader } from './review-reader.js';

/** A token that git has just been given must not expire before git has used it. */
const RENEW_BEFORE_MS = 5 * 60_000;

/** GitHub, or GitHub Enterprise. */
export class GitHub implements Host {
  private readonly connection: Connection;
  private readonly reviews = new ReviewReader();
  private readonly checks = new CheckReader();
  /** An app's tokens, by need and repository. Callers share a request for one. */
  private readonly tokens = new LRUCache<string, string, () => Promise<Expiring>>({
    max: 1_000,
    fetchMethod: async (_key, _stale, { context: request, options }) => {
      const { token, lifeMs } = await request();
      options.ttl = Math.max(1, lifeMs - RENEW_BEFORE_MS);
      return token;
    },
  });

  constructor(
    private readonly host: Plain<GitHost>,
    authorities: string,
  ) {
    this.connection = new Connection(host, authorities);
  }

  async login(path: string, need: Need): Promise<Login> {
    return this.loginWith(await this.credential(path, need).token());
  }

  loginWith(token: string): Login {
    return { username: 'x-access-token', password: token };
  }

  pullRequests(path: string, signal: AbortSignal): PullRequests {
    const client = this.connection.client(this.credential(path, 'write'), signal);
    return new GitHubPullRequests(client, repositoryAt(path), this.reviews, this.checks);
  }

  private credential(path: string, need: Need): Credential {
    const { app, tokenEnv } = this.host;
    if (!app) return { token: () => Promise.resolve(tokenEnv).then(tokenIn) };
    const key = `${need} ${path}`;
    const context = (): Promise<Expiring> => this.requestToken(app, repositoryAt(path), need);
    return {
      token: () => this.tokens.forceFetch(key, { context }),
      renew: () => {
        // Deleting a request that is under way would fail all who wait for it.
        if (this.tokens.has(key)) this.tokens.delete(key);
      },
    };
  }

  /** The token is good for this one repository, and for fetching it can do nothing else. */
  private async requestToken(app: Plain<HostApp>, at: Repository, need: Need): Promise<Expiring> {
    const { request } = this.connection.client({ token: () => signedToken(app) });
    const installation = await request('GET /repos/{owner}/{repo}/installation', { ...at });
    const { data, headers } = await request(
      'POST /app/installations/{installation_id}/access_tokens',
      {
        installation_id: installation.data.id,
        repositories: [at.repo],
        ...(need === 'read' && { permissions: { contents: 'read' } }),
      },
    );
    const now = headers.date ? Date.parse(headers.date) : Date.now();
    return { token: data.token, lifeMs: Date.parse(data.expires_at) - now };
  }
}

interface Expiring {
  readonly token: string;
  readonly lifeMs: number;
}

function repositoryAt(path: string): Repository {
  const [owner = '', repo = ''] = path.split('/');
  return { owner, repo };
}

async function signedToken({ id, privateKeyEnv }: Plain<HostApp>): Promise<string> {
  const privateKey = secretIn(privateKeyEnv);
  try {
    return (await signAsApp({ id, privateKey })).token;
  } catch {
    throw new Refusal('invalid', `${privateKeyEnv} must hold the app's private key, as PEM`);
  }
}
