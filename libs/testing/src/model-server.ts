import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { FORMATS, type Asked, type Said } from './model-formats.js';

export interface ModelRequest extends Asked {
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

export type ModelReply =
  | Partial<Said>
  | {
      readonly status: number;
      readonly message: string;
      readonly headers?: Record<string, string>;
    };

export interface ModelServer extends Disposable {
  readonly port: number;
  readonly url: string;
  readonly requests: ModelRequest[];
}

/** A stand-in on loopback for Anthropic's, OpenAI's and Gemini's streaming APIs. */
export async function startModelServer(
  script: (request: ModelRequest) => ModelReply | Promise<ModelReply>,
): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const server = createServer((incoming, response) => {
    const answer = async (): Promise<void> => {
      const format = FORMATS.find(({ path }) => path.test(incoming.url ?? ''));
      const body = await text(incoming);
      if (!format) return void response.writeHead(404).end();
      const request = {
        ...format.read(JSON.parse(body) as never),
        headers: incoming.headers,
        body,
      };
      requests.push(request);
      const reply = await script(request);
      if ('status' in reply) {
        const error = { type: 'error', code: reply.status, message: reply.message };
        response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
        return void response.end(JSON.stringify({ type: 'error', error }));
      }
      const events = format.write(
        { text: [], calls: [], tokens: [100, 10], ...reply },
        `call_${requests.length}`,
      );
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    };
    void answer();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    requests,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
