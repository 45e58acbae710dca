import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';

/** A way to a server that a test can unplug. */
export async function cableTo(url: string) {
  const sockets = new Set<Socket>();
  let isPlugged = true;
  const server = createServer((socket) => {
    if (!isPlugged) return void socket.destroy();
    sockets.add(socket);
    pipeline(socket, connect(Number(new URL(url).port), '127.0.0.1'), socket, () =>
      sockets.delete(socket),
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const unplug = () => {
    isPlugged = false;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    unplug();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    unplug,
    plugIn: () => void (isPlugged = true),
  };
}
