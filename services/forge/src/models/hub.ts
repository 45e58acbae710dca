import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { messageOf, Refusal } from '@cadre/domain';
import pRetry from 'p-retry';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';

export interface HubFile {
  readonly name: string;
  readonly url: URL;
  readonly bytes: number;
  /** Changes with the content. */
  readonly version: string;
  readonly sha256: string | undefined;
}

const ANSWER_TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 5;

/** A Hugging Face hub, or a mirror of one. */
export class Hub {
  private readonly endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(
    /\/+$/,
    '',
  );
  private readonly token = process.env.HF_TOKEN;
  /** Node's own fetch ignores HTTPS_PROXY and NO_PROXY. */
  private readonly dispatcher = new EnvHttpProxyAgent();

  /** Undefined when the hub says that there is no such file. */
  async find(repo: string, name: string): Promise<HubFile | undefined> {
    return this.persist(`${repo}/${name}`, undefined, async () => {
      const url = new URL(`${this.endpoint}/${repo}/resolve/main/${name}`);
      const response = await this.head(url);
      if (response.status === 404) return undefined;
      this.requireServed(response, repo);

      const { headers } = response;
      const bytes = headers.get('x-linked-size') ?? headers.get('content-length');
      if (bytes === null)
        throw new Refusal('not_found', `the hub gives no size for ${repo}/${name}`);
      const sha256 = headers.get('x-linked-etag')?.match(/[0-9a-f]{64}/)?.[0];
      const version = sha256 ?? headers.get('etag') ?? bytes;
      return { name, url, bytes: Number(bytes), version, sha256 };
    });
  }

  async text(file: HubFile): Promise<string> {
    return this.persist(file.name, undefined, async () => {
      const response = await fetch(file.url, {
        headers: this.headersFor(file.url),
        dispatcher: this.dispatcher,
      });
      this.requireServed(response, file.name);
      return response.text();
    });
  }

  /** Carries on from an earlier try at the same version. `path` appears only when it is whole. */
  async download(
    file: HubFile,
    path: string,
    onBytes: (done: number) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const part = `${path}.part`;
    await this.persist(file.name, signal, async () => {
      let done = statSync(part, { throwIfNoEntry: false })?.size ?? 0;
      if (done < file.bytes) {
        const range: Record<string, string> = done > 0 ? { range: `bytes=${done}-` } : {};
        const response = await fetch(file.url, {
          headers: { ...this.headersFor(file.url), ...range },
          dispatcher: this.dispatcher,
          signal,
        });
        this.requireServed(response, file.name);
        if (response.status !== 206) done = 0;
        await pipeline(
          async function* () {
            for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
              yield chunk;
              onBytes((done += chunk.length));
            }
          },
          createWriteStream(part, { flags: done > 0 ? 'a' : 'w', flush: true }),
        );
      }
      if (done !== file.bytes || (file.sha256 && file.sha256 !== (await sha256Of(part)))) {
        await rm(part, { force: true });
        throw new Error('the file arrived damaged');
      }
    });
    await rename(part, path);
  }

  /** Stops at the redirect to a large file's storage, which is where the hub describes the file. */
  private async head(url: URL, redirects = MAX_REDIRECTS): Promise<Response> {
    const response = await fetch(url, {
      method: 'HEAD',
      redirect: redirects > 0 ? 'manual' : 'error',
      headers: this.headersFor(url),
      dispatcher: this.dispatcher,
      signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    });
    const location = response.headers.get('location');
    if (location === null || response.headers.has('x-linked-size')) return response;
    return this.head(new URL(location, url), redirects - 1);
  }

  private headersFor(url: URL): Record<string, string> {
    const trusted = this.token && url.origin === new URL(this.endpoint).origin;
    return {
      'accept-encoding': 'identity',
      ...(trusted && { authorization: `Bearer ${this.token}` }),
    };
  }

  private requireServed({ status }: Response, what: string): void {
    if (status === 429 || status >= 500) throw new Error(`HTTP ${status}`);
    if (status < 400) return;
    throw new Refusal(
      'not_found',
      `the hub does not serve ${what} (HTTP ${status}): check the name, or set HF_TOKEN if it is private`,
    );
  }

  private async persist<T>(
    what: string,
    signal: AbortSignal | undefined,
    attempt: () => Promise<T>,
  ): Promise<T> {
    // The retry library gives up on a TypeError that it does not know, and fetch throws little else.
    const explained = (error: unknown): never => {
      if (error instanceof Refusal) throw error;
      throw new Error(messageOf((error as Error).cause ?? error));
    };
    try {
      return await pRetry(() => attempt().catch(explained), {
        retries: 3,
        minTimeout: 250,
        shouldRetry: ({ error }) => !(error instanceof Refusal),
        signal,
      });
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof Refusal) throw error;
      throw new Refusal(
        'not_found',
        `cannot download ${what} (${messageOf(error)}): try again, set HF_ENDPOINT to a mirror, or name a model on disk`,
      );
    }
  }
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
