import { generateKeyPairSync, hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { jwtVerify } from 'jose';
import type { TestContext } from 'vitest';
import { createAuthority } from '../support/authority.js';
import { DescribedCall, type Json } from './description.js';
import { serveGit } from './git-over-http.js';
import { HostedRepository } from './hosted-repository.js';
import { operationsOn, type Reply } from './operations.js';

const appKeys = generateKeyPairSync('rsa', { modulusLength: 2048 });

export const APP_ID = '4711';
/** For a second integrator, so that its requests can be told apart. */
export const REPLICA_TOKEN = 'the-token-that-a-replica-has';
export const CREDENTIALS = {
  HOST_TOKEN: 'the-token-that-may-push',
  HOST_READ_TOKEN: 'the-token-that-may-read',
  HOST_APP_KEY: appKeys.privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
};

/** GitHub Enterprise on loopback, with the one private repository acme/app. */
export class GitHubStandIn {
  /** `pulls/get 304`, or `git fetch read`: what was asked, and its status or its token's access. */
  readonly calls: string[] = [];
  readonly tokens = new Map([
    [CREDENTIALS.HOST_TOKEN, 'write'],
    [REPLICA_TOKEN, 'write'],
    [CREDENTIALS.HOST_READ_TOKEN, 'read'],
  ]);
  /** Stands between an API request and its answer. `perform` gives the request its effect. */
  intercept?: (operation: string, perform: () => Reply, token: string) => Reply | Promise<Reply>;

  private readonly root = mkdtempSync(join(tmpdir(), 'cadre-github-'));
  readonly repo = new HostedRepository(this.root);
  private readonly authority = createAuthority(this.root);
  private readonly faults: unknown[] = [];
  private readonly server = createServer(
    this.authority.issue('server').pair,
    (request, response) => {
      this.handle(request, response).catch((error: unknown) => {
        if (!request.socket.destroyed) this.faults.push(error);
        response.writeHead(500).end();
      });
    },
  );
  private name = '';

  /** The test fails if any request or answer departs from GitHub's description. */
  static async start({ onTestFinished, expect }: TestContext) {
    const github = new GitHubStandIn();
    await once(github.server.listen(0, '127.0.0.1'), 'listening');
    github.name = `127.0.0.1:${(github.server.address() as AddressInfo).port}`;
    onTestFinished(() => {
      github.server.close().closeAllConnections();
      rmSync(github.root, { recursive: true, force: true, maxRetries: 5 });
      expect(github.faults).toEqual([]);
    });
    return github;
  }

  get url() {
    return `https://${this.name}/acme/app.git`;
  }

  /** Its entry under `hosts` in cadre.yaml. */
  hosts(entry: object = { token_env: 'HOST_TOKEN' }) {
    return { [this.name]: { ca_file: this.authority.file, poll_interval: '1s', ...entry } };
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url!, `https://${this.name}`);
    const [, kind, rest = ''] = /^\/(api\/v3|logs\/|)(.*)/.exec(url.pathname)!;
    if (kind === '') return this.git(request, response);
    if (kind === 'logs/') {
      response.end(this.repo.checkRuns.find(({ id }) => id === Number(rest)).log);
      return;
    }
    if (request.headers['x-github-api-version'] !== '2022-11-28') throw new Error('no API version');
    const call = new DescribedCall(request.method!, rest, url.searchParams, await text(request));
    const token = request.headers.authorization?.replace('Bearer ', '') ?? '';
    const asApp = await jwtVerify(token, appKeys.publicKey, { issuer: APP_ID }).catch(() => false);
    const perform = () =>
      this.perform(call, asApp ? 'app' : this.tokens.get(token), request.method!);
    const reply = await (this.intercept?.(call.id, perform, token) ?? perform());

    const { fields, link } = paged(reply, call.input, url);
    const body = JSON.stringify(call.answer(reply.status, fields));
    const etag = `W/"${hash('sha256', body ?? '')}"`;
    const status = request.headers['if-none-match'] === etag ? 304 : reply.status;
    this.calls.push(`${call.id} ${status}`);
    const about =
      status === 304 ? {} : { 'content-type': 'application/json', ...(link && { link }) };
    response.writeHead(status, { etag, ...about, ...reply.headers }).end(body);
  }

  private perform({ id, input }: DescribedCall, access: string | undefined, method: string): Reply {
    if (!access || (access === 'app') !== id.startsWith('apps/'))
      return { status: 401, fields: { message: 'Bad credentials' } };
    if (id === 'apps/get-repo-installation') return { status: 200, fields: { id: 9 } };
    if (id === 'apps/create-installation-access-token') {
      const token = `ghs_${randomUUID()}`;
      this.tokens.set(token, input.permissions?.contents ?? 'write');
      const expires_at = new Date(Date.now() + 3_600_000).toISOString();
      return { status: 201, fields: { token, expires_at } };
    }
    if (method !== 'GET' && access !== 'write')
      return { status: 403, fields: { message: 'Resource not accessible by this token' } };
    if (`${input.owner}/${input.repo}` !== 'acme/app')
      return { status: 404, fields: { message: 'Not Found' } };
    return operationsOn(this.repo, `https://${this.name}`)[id]!(input);
  }

  private async git(request: IncomingMessage, response: ServerResponse) {
    const login = atob(request.headers.authorization?.replace('Basic ', '') ?? '');
    const access = this.tokens.get(login.replace('x-access-token:', ''));
    const pushes = request.url!.includes('receive-pack');
    if (!access) return void response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    this.calls.push(`git ${pushes ? 'push' : 'fetch'} ${access}`);
    if (pushes && access !== 'write') return void response.writeHead(403).end();
    await serveGit(this.root, request, response);
  }
}

function paged({ fields, list }: Reply, { page = 1, per_page = 30 }: Json, url: URL) {
  if (!list) return { fields };
  const size = Math.min(per_page, 100);
  const items = list.items.slice((page - 1) * size, page * size);
  url.searchParams.set('page', String(page + 1));
  const link = list.items.length > page * size ? `<${url.href}>; rel="next"` : '';
  return { fields: list.wrap?.(items) ?? items, link };
}
