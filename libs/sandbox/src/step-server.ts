import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo, Server as AnyServer } from 'node:net';
import type { Service } from './sandbox-port.js';

/** Serves one step, and ends with it. The isolation decides where it listens. */
export class StepServer implements Disposable {
  readonly variable: string;
  readonly server: Server;
  private open = 0;
  private answered = false;

  constructor({ variable, handler }: Service) {
    this.variable = variable;
    this.server = createServer(handler).on('request', (_, response) => {
      this.open++;
      response.on('close', () => {
        this.open--;
        this.answered = true;
      });
    });
    // An idle connection that is closed just as the step uses it again would lose a call.
    this.server.keepAliveTimeout = 0;
  }

  /** Whether a request was open at any time since this was last asked. */
  wasBusy(): boolean {
    const busy = this.open > 0 || this.answered;
    this.answered = false;
    return busy;
  }

  [Symbol.dispose](): void {
    this.server.close().closeAllConnections();
  }
}

export async function listenOnLoopback(server: AnyServer): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

export function loopbackUrl(port: number): string {
  return `http://127.0.0.1:${port}/`;
}
