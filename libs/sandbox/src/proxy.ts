import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, type ListenOptions, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf, Refusal } from '@cadre/domain';
import type { AllowList } from './allow-list.js';
import { isClosed } from './closed-servers.js';

/** An HTTP proxy that connects only to the allowed hosts. It never looks inside TLS. */
export class AllowingProxy implements AsyncDisposable {
  private readonly sockets = new Set<Duplex>();
  private disposed = false;
  private readonly server = createServer({ requestTimeout: 0 })
    .on('connection', (socket) => this.track(socket))
    .on('request', (incoming, response) => void this.forward(incoming, response))
    .on('connect', (incoming, client, head) => void this.tunnel(incoming, client, head));

  constructor(
    private readonly allowed: AllowList,
    private readonly closed: readonly string[] = [],
  ) {}

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** The allowed ports of this machine's loopback, for a step that connects to them directly. */
  async openLoopbackPorts(): Promise<number[]> {
    const ports = this.allowed.loopbackPorts;
    const closed = await Promise.all(
      ports.map((port) => isClosed(this.closed, ['127.0.0.1'], port)),
    );
    return ports.filter((_, at) => !closed[at]);
  }

  async listen(where: ListenOptions): Promise<void> {
    await once(this.server.listen(where), 'listening');
  }

  /** Serves a connection that was made elsewhere. */
  accept(client: Duplex): void {
    this.server.emit('connection', client);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.disposed = true;
    const closing = once(this.server.close(), 'close');
    for (const socket of this.sockets) socket.destroy();
    await closing;
  }

  private async tunnel({ url = '' }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    try {
      const target = await this.dial(new URL(`http://${url}`));
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      target.write(head);
      client.on('close', () => target.destroy()).pipe(target);
      target.on('error', () => client.destroy()).pipe(client);
    } catch (error) {
      client.end(`HTTP/1.1 ${statusOf(error)} ${reasonOf(error)}\r\n\r\n`);
    }
  }

  private async forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const url = new URL(incoming.url ?? '');
      if (url.protocol !== 'http:') throw new Refusal('forbidden', 'use CONNECT for https');
      const target = await this.dial(url);
      response.on('close', () => target.destroy());
      const headers = { ...incoming.headers, host: url.host };
      const outgoing = request(url, {
        method: incoming.method,
        headers,
        createConnection: () => target,
      });
      outgoing.on('error', () => response.destroy());
      const [answer] = (await once(incoming.pipe(outgoing), 'response')) as [IncomingMessage];
      response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
      answer.on('error', () => response.destroy()).pipe(response);
    } catch (error) {
      response.writeHead(statusOf(error), reasonOf(error)).end(`${reasonOf(error)}\n`);
    }
  }

  /** Connects to the very addresses that were checked, so a name cannot change in between. */
  private async dial({ hostname, port: named }: URL): Promise<Socket> {
    const port = Number(named || 80);
    const refusal = new Refusal('forbidden', `add ${hostname}:${port} to network to reach it`);
    if (!this.allowed.allowsName(hostname, port)) throw refusal;
    const found = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true });
    const addresses = found.filter((each) =>
      this.allowed.allowsAddress(hostname, port, each.address),
    );
    if (
      await isClosed(
        this.closed,
        addresses.map(({ address }) => address),
        port,
      )
    )
      throw new Refusal('forbidden', `${hostname}:${port} is Cadre's own, and no run may reach it`);
    if (addresses.length === 0 || this.disposed) throw refusal;
    const socket = connect({
      host: hostname,
      port,
      allowHalfOpen: true,
      autoSelectFamily: true,
      lookup: (_name, _options, done) => process.nextTick(done, null, addresses),
    });
    this.track(socket);
    await once(socket, 'connect');
    return socket;
  }

  private track(socket: Duplex): void {
    this.sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => this.sockets.delete(socket));
  }
}

function statusOf(error: unknown): number {
  return error instanceof Refusal ? 403 : 502;
}

function reasonOf(error: unknown): string {
  return `Cadre sandbox: ${messageOf(error).replace(/[^ -~]/g, ' ')}`;
}
