import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { Answer, LocalModel, Question } from '@cadre/agents';
import { Refusal } from '@cadre/domain';
import { execa } from 'execa';
import pRetry from 'p-retry';

/** All that SmolLM2 can take. */
export const PLAIN_CONTEXT = 8192;

const ngram = (type: string, match: number, draft: number) =>
  `--spec-type ${type} --spec-${type}-size-n ${match} --spec-${type}-size-m ${draft}`;

/** The server's ways of drafting without a second model, as they come and tuned. */
export const DRAFTING = [
  '--spec-type ngram-simple',
  '--spec-type ngram-mod',
  ngram('ngram-simple', 3, 15),
  ngram('ngram-simple', 4, 31),
  ngram('ngram-map-k', 3, 15),
];

export interface PeerSetting {
  readonly program: string;
  readonly model: string;
  readonly threads: number;
}

/** A native llama-server, asked as the Forge's engine is. It keeps nothing between questions. */
export class Peer implements LocalModel, AsyncDisposable {
  private constructor(
    private readonly url: string,
    private readonly stop: () => Promise<unknown>,
  ) {}

  static async start({ program, model, threads }: PeerSetting, flags: string) {
    const port = await freePort();
    const usual = `--host 127.0.0.1 --port ${port} -t ${threads} -c ${PLAIN_CONTEXT} -np 1 --cache-ram 0`;
    const server = execa(program, ['-m', model, ...`${usual} ${flags}`.trim().split(' ')], {
      reject: false,
    });
    const peer = new Peer(`http://127.0.0.1:${port}`, () => (server.kill(), server));
    const ended = new AbortController();
    void server.then(({ message }) => ended.abort(new Error(`llama-server ended: ${message}`)));
    const polling = { retries: Infinity, factor: 1, minTimeout: 200, signal: ended.signal };
    await pRetry(() => peer.post('tokenize', { content: '' }), polling);
    return peer;
  }

  async ask({ system, turns, prefill = '', stop, maxTokens }: Question): Promise<Answer> {
    const messages = [
      { role: 'system', content: system },
      { role: 'user', content: turns[0] },
    ];
    const prompt = (await this.post('apply-template', { messages })).prompt + prefill;
    const { tokens } = await this.post('tokenize', { content: prompt });
    if (tokens.length + maxTokens >= PLAIN_CONTEXT) throw new Refusal('over_limit', 'too large');
    const sampling = { temperature: 0, n_predict: maxTokens, cache_prompt: false };
    const reply = await this.post('completion', { prompt, stop, ...sampling });
    return { text: reply.content, truncated: reply.stop_type === 'limit' };
  }

  async [Symbol.asyncDispose]() {
    await this.stop();
  }

  private async post(path: string, body: object) {
    const response = await fetch(`${this.url}/${path}`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`llama-server: ${await response.text()}`);
    return (await response.json()) as {
      prompt: string;
      tokens: number[];
      content: string;
      stop_type: string;
    };
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
