import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import type { GitHost, Plain } from '@cadre/contracts';
import { messageOf, Refusal } from '@cadre/domain';
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { RequestError } from '@octokit/request-error';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { EnvHttpProxyAgent, fetch, type RequestInit } from 'undici';
import { pauseAfter, refusalFor } from './answers.js';

const PagingOctokit = Octokit.plugin(paginateRest);

export type Client = InstanceType<typeof PagingOctokit>;
type Answer = Awaited<ReturnType<Client['request']>>;
type Send = (headers: Record<string, string>) => Answer | Promise<Answer>;

export interface Credential {
  token(): Promise<string>;
  /** Forgets a token that the host refused, where another can be had. */
  renew?(): void;
}

export interface Repository {
  readonly owner: string;
  readonly repo: string;
}

export const PAGE_SIZE = 100;
/** Later versions no longer say which commit a merge made. */
const API_VERSION = '2022-11-28';
const SILENCE_MS = 30_000;
const BETWEEN_WRITES_MS = 1_000;
const CACHE_CHARACTERS = 32 * 1024 * 1024;

/** Talks to one host as GitHub asks: a request at a time, conditionally, and not at all while limited. */
export class Connection {
  private readonly queue = new PQueue({ concurrency: 1 });
  private readonly answers = new LRUCache<string, { etag: string; json: string }>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: ({ json }) => json.length,
  });
  private readonly dispatcher: EnvHttpProxyAgent;
  private pause?: { readonly until: number; readonly why: Refusal };
  private limitedInARow = 0;
  private wroteAt = 0;

  constructor(
    private readonly host: Plain<GitHost>,
    authorities: string,
  ) {
    const tls = authorities ? { ca: [...rootCertificates, authorities] } : {};
    // Not a signal for each request: on Node 20, AbortSignal.any lets a timeout be collected unfired.
    const patience = { headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS };
    this.dispatcher = new EnvHttpProxyAgent({ connect: tls, requestTls: tls, ...patience });
  }

  /** Its requests fail with a `Refusal`, which unlike Octokit's errors holds no header. */
  client(credential: Credential, signal?: AbortSignal): Client {
    const client = new PagingOctokit({
      baseUrl: this.host.apiUrl,
      userAgent: 'cadre',
      request: {
        fetch: (url: string, init: RequestInit) =>
          fetch(url, { ...init, dispatcher: this.dispatcher, signal }),
      },
    });
    client.hook.wrap('request', (request, options) => {
      const { method, url } = client.request.endpoint.parse(options);
      const usual = options.headers;
      const attempt = async (): Promise<Answer> => {
        const authorization = `Bearer ${await credential.token()}`;
        const send: Send = (more) => {
          options.headers = {
            ...usual,
            ...more,
            authorization,
            'x-github-api-version': API_VERSION,
          };
          return request(options);
        };
        const inTurn = (): Promise<Answer> =>
          this.politely(() => (method === 'GET' ? this.read(url, send) : this.write(send)));
        return this.queue.add(inTurn, { priority: method === 'GET' ? 0 : 1, signal });
      };
      return attempt()
        .catch((error: unknown) => {
          if (!(error instanceof RequestError) || error.status !== 401 || !credential.renew)
            throw error;
          credential.renew();
          return attempt();
        })
        .catch((error: unknown) => {
          signal?.throwIfAborted();
          if (error instanceof RequestError) throw refusalFor(this.host, error);
          throw error instanceof Refusal ? error : new Refusal('unavailable', messageOf(error));
        });
    });
    return client;
  }

  private async politely(send: () => Promise<Answer>): Promise<Answer> {
    if (this.pause && Date.now() < this.pause.until) throw this.pause.why;
    try {
      const answer = await send();
      this.limitedInARow = 0;
      this.pauseFor(pauseAfter(answer, 0));
      return answer;
    } catch (error) {
      const answer = error instanceof RequestError ? error.response : undefined;
      const why = this.pauseFor(answer && pauseAfter(answer, this.limitedInARow));
      if (!why) throw error;
      this.limitedInARow++;
      throw why;
    }
  }

  private pauseFor(ms: number | undefined): Refusal | undefined {
    if (ms === undefined) return undefined;
    const until = Date.now() + ms;
    const time = new Date(until).toISOString().replace(/\.\d+/, '');
    const why = new Refusal('unavailable', `${this.host.name} limits requests until ${time}`);
    this.pause = { until, why };
    return why;
  }

  private async read(url: string, send: Send): Promise<Answer> {
    const known = this.answers.get(url);
    try {
      const answer = await send(known ? { 'if-none-match': known.etag } : {});
      const { etag, link = '' } = answer.headers;
      // A last page that is full stays the same when another is added behind it.
      const mayGrow =
        Array.isArray(answer.data) && answer.data.length >= PAGE_SIZE && !link.includes('"next"');
      const keep = etag && !mayGrow && !(answer.data instanceof ReadableStream);
      this.answers.set(url, keep ? { etag, json: JSON.stringify(answer) } : undefined);
      return answer;
    } catch (error) {
      if (!known || !(error instanceof RequestError) || error.status !== 304) throw error;
      const answer = JSON.parse(known.json) as Answer;
      return { ...answer, headers: { ...error.response?.headers, link: answer.headers.link } };
    }
  }

  private async write(send: Send): Promise<Answer> {
    await sleep(Math.max(0, this.wroteAt + BETWEEN_WRITES_MS - Date.now()));
    try {
      return await send({});
    } finally {
      this.wroteAt = Date.now();
    }
  }
}
