import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AllowList } from './allow-list.js';
import { proxyVariables } from './environment.js';
import type { Confinement, Variables } from './isolation.js';
import { AllowingProxy } from './proxy.js';
import { loopbackUrl } from './step-server.js';

export const BRIDGE_FOLDER = '/cadre/sockets';

/** Above the range that Linux gives out, so they meet none of a step's own ports. */
const PROXY_PORT = 61_080;
const SERVICE_PORT = 61_081;

/**
 * Runs inside the sandbox and carries ports to the host's sockets. Each argument is
 * PORT:SOCKET[:HOST]. Clients use no proxy for loopback, so each allowed port of the host's
 * loopback is tunnelled under its own number. The port 0 stands for standard input.
 */
const BRIDGE = `const net = require("node:net");
const carry = ([port, socket, host]) => new Promise((ready) => net.createServer({ allowHalfOpen: true }, (client) => {
  const far = net.connect({ path: "${BRIDGE_FOLDER}/" + socket, allowHalfOpen: true });
  const join = () => client.pipe(far).pipe(client);
  client.on("error", () => far.destroy());
  far.on("error", () => client.destroy());
  if (!host) return join();
  far.write("CONNECT " + host + ":" + port + " HTTP/1.1\\r\\nHost: " + host + "\\r\\n\\r\\n");
  far.once("data", (reply) => {
    if (!reply.toString("latin1").startsWith("HTTP/1.1 200")) return client.destroy();
    client.write(reply.subarray(reply.indexOf("\\r\\n\\r\\n") + 4));
    join();
  });
}).listen(+port ? { port: +port, host: "127.0.0.1" } : { fd: 0 }, ready));
Promise.all(process.argv.slice(1).map((each) => carry(each.split(":")))).then(() => console.log());`;

const PERL = '/usr/bin/perl';

/**
 * Node takes ten times as long to start as the sandbox, and many steps never use their service.
 * This holds the port, and starts the bridge at the first connection.
 */
const ON_DEMAND = `socket(S, 2, 1, 0) && bind(S, pack("SnC4x8", 2, ${SERVICE_PORT}, 127, 0, 0, 1)) && listen(S, 128) || die $!;
open(STDIN, "<&S"); syswrite(STDOUT, "\\n"); open(STDOUT, ">/dev/null");
vec($waiting, 0, 1) = 1; select($waiting, undef, undef, undef); exec @ARGV`;

export interface NetworkBridge extends AsyncDisposable {
  /** The sockets on the host, to be shown at `BRIDGE_FOLDER`. */
  readonly folder: string;
  /** Shell text that starts the bridge and waits until it listens. */
  readonly preamble: string;
  readonly env: Variables;
}

/** Undefined for a step that has nothing to reach. */
export async function openBridge({
  network,
  closed,
  served,
}: Confinement): Promise<NetworkBridge | undefined> {
  if (network.length === 0 && !served) return undefined;
  const allowed = new AllowList(network);
  const proxy = network.length > 0 ? new AllowingProxy(allowed, closed) : undefined;
  // A socket's path may have about 100 bytes, which a job's own folder can exceed.
  const folder = await mkdtemp(join(tmpdir(), 'cadre-sockets-'));
  await proxy?.listen({ path: join(folder, 'proxy') });
  if (served) await once(served.server.listen(join(folder, 'service')), 'listening');

  const onDemand = !proxy && existsSync(PERL);
  const routes = [
    ...(served ? [`${onDemand ? 0 : SERVICE_PORT}:service`] : []),
    ...(proxy ? [`${PROXY_PORT}:proxy`] : []),
    ...allowed.loopbackPorts.map(
      (port) =>
        `${port}:proxy:${allowed.allowsName('localhost', port) ? 'localhost' : '127.0.0.1'}`,
    ),
  ];
  const words = [
    '/usr/bin/env',
    '-i',
    ...(onDemand ? [PERL, '-e', ON_DEMAND] : []),
    process.execPath,
    '-e',
    BRIDGE,
    ...routes,
  ];
  const command = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  return {
    folder,
    preamble: `{ ${command} </dev/null 3>&- & } | read -r _ || exit 126`,
    env: {
      ...(proxy && proxyVariables(PROXY_PORT)),
      ...(served && { [served.variable]: loopbackUrl(SERVICE_PORT) }),
    },
    async [Symbol.asyncDispose]() {
      await proxy?.[Symbol.asyncDispose]();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
