import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import type { Registry } from 'prom-client';
import { listen } from './listen.js';

/** A service's HTTP port: `/metrics`, `/healthz` and `/readyz`. */
export class Endpoints {
  /** Serves every other path. */
  fallback: RequestListener = (_, response) => response.writeHead(404).end();
  /** Where the gateway serves gRPC. */
  grpcAddress?: string;
  private readonly conditions = new Map<string, () => boolean>();
  private readonly server = createServer((request, response) => void this.serve(request, response));

  constructor(private readonly registry: Registry) {}

  /** The service is ready only while all of its conditions hold. */
  readyWhen(name: string, condition: () => boolean): void {
    this.conditions.set(name, condition);
  }

  get unmet(): string[] {
    return [...this.conditions].filter(([, holds]) => !holds()).map(([name]) => name);
  }

  async open(host: string, port: number): Promise<string> {
    return `http://${await listen(this.server, host, port)}`;
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, text: string, type = 'text/plain'): void =>
      void response.writeHead(status, { 'content-type': type }).end(text);
    switch (request.url?.split('?')[0]) {
      case '/healthz':
        send(200, 'ok\n');
        break;
      case '/readyz':
        if (this.unmet.length === 0) send(200, 'ready\n');
        else send(503, `waiting for: ${this.unmet.join(', ')}\n`);
        break;
      case '/metrics':
        await this.registry.metrics().then(
          (text) => send(200, text, this.registry.contentType),
          () => send(503, 'a metric could not be read\n'),
        );
        break;
      default:
        this.fallback(request, response);
    }
  }
}
