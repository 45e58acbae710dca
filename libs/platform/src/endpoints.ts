import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type Server,
  type ServerResponse,
} from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Registry } from 'prom-client';
import type { Certificate } from './certificate.js';
import { listen } from './listen.js';

/** A service's HTTP port: `/metrics`, `/healthz` and `/readyz`. */
export class Endpoints {
  /** Where the gateway serves gRPC. */
  grpcAddress?: string;
  private readonly conditions = new Map<string, () => boolean>();
  private readonly server: Server;
  private readonly routes: { prefix: string; handler: RequestListener }[] = [];

  constructor(
    private readonly registry: Registry,
    /** With it the port speaks TLS, and so do any others that the service opens. */
    readonly certificate?: Certificate,
  ) {
    this.server = certificate?.secure(createSecureServer()) ?? createServer();
    this.server.on('request', (request, response) => void this.answer(request, response));
  }

  /** The service is ready only while all of its conditions hold. */
  readyWhen(name: string, condition: () => boolean): void {
    this.conditions.set(name, condition);
  }

  /** Serves the paths that begin with `prefix`. The longest prefix wins. */
  serve(prefix: string, handler: RequestListener): void {
    this.routes.push({ prefix, handler });
    this.routes.sort((a, b) => b.prefix.length - a.prefix.length);
  }

  get unmet(): string[] {
    return [...this.conditions].filter(([, holds]) => !holds()).map(([name]) => name);
  }

  async open(host: string, port: number): Promise<string> {
    return `${this.certificate ? 'https' : 'http'}://${await listen(this.server, host, port)}`;
  }

  close(): void {
    this.certificate?.close();
    this.server.close();
    this.server.closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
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
        // An ingress passes on every path of the gateway's port. Prometheus comes directly.
        if (request.headers['x-forwarded-for'] ?? request.headers.forwarded) {
          send(404, 'not found\n');
          break;
        }
        await this.registry.metrics().then(
          (text) => send(200, text, this.registry.contentType),
          () => send(503, 'a metric could not be read\n'),
        );
        break;
      default: {
        const route = this.routes.find(({ prefix }) => request.url?.startsWith(prefix));
        if (route) route.handler(request, response);
        else send(404, 'not found\n');
      }
    }
  }
}
