import { AllowList } from './allow-list.js';
import { proxyVariables } from './environment.js';
import { announced, type Isolation, type Places } from './isolation.js';
import { AllowingProxy } from './proxy.js';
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

  async launch(confinement) {
    const { places, network, command } = confinement;
    const view = viewOf(confinement, SYSTEM);
    const allowed = new AllowList(network);
    const proxy = network.length > 0 ? new AllowingProxy(allowed) : undefined;
    await proxy?.listen({ host: '127.0.0.1', port: 0 });
    const profile = profileOf(view, places, proxy ? [proxy.port, ...allowed.loopbackPorts] : []);
    return {
      argv: ['/usr/bin/sandbox-exec', '-p', profile, ...announced(command)],
      env: { ...confinement.env, ...(proxy && proxyVariables(proxy.port)) },
      cwd: places.work,
      contained: false,
      [Symbol.asyncDispose]: async () => proxy?.[Symbol.asyncDispose](),
    };
  },
};

function profileOf(view: View, places: Places, ports: readonly number[]): string {
  const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&')}"`;
  return [
    BASE,
    ...view.rules.map(
      ({ path, visible }) => `(${visible ? 'allow' : 'deny'} file-read* (subpath ${quoted(path)}))`,
    ),
    ...(places.objects ? [`(allow file-read* (subpath ${quoted(places.objects)}))`] : []),
    ...[places.work, places.home, places.tmp, places.cache].flatMap((path) => [
      `(allow file-read* file-write* (subpath ${quoted(path)}))`,
      `(deny file-write-unlink (literal ${quoted(path)}))`,
    ]),
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
  ].join('\n');
}
