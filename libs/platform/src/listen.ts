import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';
import { messageOf, Refusal } from '@cadre/domain';

const PROBE_AFTER_MS = 30_000;

/** Starts a server and gives the `HOST:PORT` that it got. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  // A peer that vanishes would otherwise hold its streams for ever.
  server.on('connection', (socket: Socket) => socket.setKeepAlive(true, PROBE_AFTER_MS));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new Refusal(
      'invalid',
      taken
        ? `port ${port} is taken: choose another, or 0 for a free one`
        : `cannot listen on port ${port}: ${messageOf(error)}`,
    );
  }
  return `${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}
