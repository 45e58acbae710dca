import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AllowList } from './allow-list.js';
import { AllowingProxy } from './proxy.js';

/** Above the range that Linux gives out, so it meets none of a step's own ports. */
export const BRIDGE_PORT = 61_080;
export const BRIDGE_SOCKET = '/cadre/proxy.sock';

/**
 * Runs inside the sandbox and carries its proxy port to the proxy's socket. Clients use no proxy
 * for loopback, so each allowed port of the host's loopback is tunnelled under its own number.
 */
const BRIDGE = `const net = require("node:net");
const carry = (port, host) => new Promise((ready) => net.createServer({ allowHalfOpen: true }, (client) => {
  const proxy = net.connect({ path: "${BRIDGE_SOCKET}", allowHalfOpen: true });
  const join = () => client.pipe(proxy).pipe(client);
  client.on("error", () => proxy.destroy());
  proxy.on("error", () => client.destroy());
  if (!host) return join();
  proxy.write("CONNECT " + host + ":" + port + " HTTP/1.1\\r\\nHost: " + host + "\\r\\n\\r\\n");
  proxy.once("data", (reply) => {
    if (!reply.toString("latin1").startsWith("HTTP/1.1 200")) return client.destroy();
    client.write(reply.subarray(reply.indexOf("\\r\\n\\r\\n") + 4));
    join();
  });
}).listen(port, "127.0.0.1", ready));
const local = process.argv.slice(1).map((each) => each.split(":"));
Promise.all([carry(${BRIDGE_PORT}), ...local.map(([host, port]) => carry(+port, host))]).then(() => console.log());`;

export interface NetworkBridge extends AsyncDisposable {
  /** The proxy's socket on the host, to be shown at `BRIDGE_SOCKET`. */
  readonly socket: string;
  /** Shell text that starts the bridge and waits until it listens. */
  readonly preamble: string;
}

export async function openBridge(network: readonly string[]): Promise<NetworkBridge> {
  const allowed = new AllowList(network);
  const proxy = new AllowingProxy(allowed);
  // A socket's path may have about 100 bytes, which a job's own folder can exceed.
  const dir = await mkdtemp(join(tmpdir(), 'cadre-proxy-'));
  const socket = join(dir, 'socket');
  await proxy.listen({ path: socket });
  const local = allowed.loopbackPorts.map(
    (port) => `${allowed.allowsName('localhost', port) ? 'localhost' : '127.0.0.1'}:${port}`,
  );
  const words = ['/usr/bin/env', '-i', process.execPath, '-e', BRIDGE, ...local];
  const command = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  return {
    socket,
    preamble: `{ ${command} </dev/null 3>&- & } | read -r _ || exit 126`,
    async [Symbol.asyncDispose]() {
      await proxy[Symbol.asyncDispose]();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
