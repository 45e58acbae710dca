import { AllowList } from './allow-list.js';
import { proxyVariables } from './environment.js';
import { announced, type Isolation } from './isolation.js';
import { AllowingProxy } from './proxy.js';
import { listenOnLoopback, loopbackUrl } from './step-server.js';
import { type View, viewOf } from './view.js';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/etc', '/System/Library', '/System/Volumes/Preboot/Cryptexes'],
  ...['/Library/Apple', '/Library/Developer', '/Library/Frameworks', '/Library/Java'],
  ...['/Applications/Xcode.app', '/var/db/timezone', '/var/db/dyld', '/var/select'],
];

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))`;

/** macOS has one loopback for all, so a step gets only the proxy's port and the named ones. */
export const seatbelt: Isolation = {
  inside: (places) => places,

  enclose(folders) {
    const view = viewOf({ command: [], mounts: [], hidden: [] }, SYSTEM);
    return ['/usr/bin/sandbox-exec', '-p', profileOf(view, folders, undefined, [])];
  },

  async launch(confinement) {
    const { places, network, command, served } = confinement;
    const view = viewOf(confinement, SYSTEM);
    const allowed = new AllowList(network);
    const proxy = network.length > 0 ? new AllowingProxy(allowed, confinement.closed) : undefined;
    await proxy?.listen({ host: '127.0.0.1', port: 0 });
    const ports = proxy ? [proxy.port, ...(await proxy.openLoopbackPorts())] : [];
    const env = { ...confinement.env, ...(proxy && proxyVariables(proxy.port)) };
    if (served) {
      const port = await listenOnLoopback(served.server);
      ports.push(port);
      env[served.variable] = loopbackUrl(port);
    }
    const { work, home, tmp, cache, objects } = places;
    const profile = profileOf(view, [work, home, tmp, cache], objects, ports);
    return {
      argv: ['/usr/bin/sandbox-exec', '-p', profile, ...announced(command)],
      env,
      seen: env,
      cwd: places.work,
      contained: false,
      [Symbol.asyncDispose]: async () => proxy?.[Symbol.asyncDispose](),
    };
  },
};

function profileOf(
  view: View,
  writable: readonly string[],
  objects: string | undefined,
  ports: readonly number[],
): string {
  const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&')}"`;
  return [
    BASE,
    ...view.rules.map(
      ({ path, visible }) => `(${visible ? 'allow' : 'deny'} file-read* (subpath ${quoted(path)}))`,
    ),
    ...(objects ? [`(allow file-read* (subpath ${quoted(objects)}))`] : []),
    ...writable.flatMap((path) => [
      `(allow file-read* file-write* (subpath ${quoted(path)}))`,
      `(deny file-write-unlink (literal ${quoted(path)}))`,
    ]),
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
  ].join('\n');
}
