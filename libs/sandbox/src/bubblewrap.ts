import { lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { announced, INSIDE, type Isolation } from './isolation.js';
import { BRIDGE_FOLDER, openBridge } from './network-bridge.js';
import { viewOf } from './view.js';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/nix/store'];

// Inside, root is nobody: PostgreSQL and some agents refuse to run as root.
const CONFINED = [
  ...['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'],
  ...(process.getuid?.() === 0 ? ['--unshare-user', '--uid', '65534', '--gid', '65534'] : []),
];

let privateSettings: string[] | undefined;

export const bubblewrap: Isolation = {
  inside: () => INSIDE,

  enclose: (folders) => [
    ...['bwrap', ...CONFINED, '--dev', '/dev'],
    ...mountsOf({ command: [], mounts: [], hidden: [] }),
    ...folders.flatMap((folder) => ['--bind', folder, folder]),
  ],

  async launch(confinement) {
    const { places } = confinement;
    const mounts = mountsOf(confinement);
    const bridge = await openBridge(confinement);
    const env = { ...confinement.env, ...bridge?.env };
    const options = [
      [...CONFINED, '--hostname', 'localhost'],
      ['--proc', '/proc', '--dev', '/dev', '--tmpfs', INSIDE.tmp],
      mounts,
      ['--bind', places.work, INSIDE.work, '--bind', places.home, INSIDE.home],
      ['--bind', places.cache, INSIDE.cache],
      places.objects ? ['--ro-bind', places.objects, INSIDE.objects] : [],
      bridge ? ['--ro-bind', bridge.folder, BRIDGE_FOLDER] : [],
      ['--remount-ro', '/', '--chdir', INSIDE.work],
      Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
    ].flat();
    return {
      argv: ['bwrap', '--args', '4', ...announced(confinement.command, bridge?.preamble)],
      privateInput: options.map((option) => `${option}\0`).join(''),
      env: { PATH: process.env.PATH ?? '' },
      seen: env,
      cwd: '/',
      contained: true,
      [Symbol.asyncDispose]: async () => bridge?.[Symbol.asyncDispose](),
    };
  },
};

function mountsOf(wanted: Parameters<typeof viewOf>[0]): string[] {
  privateSettings ??= closedToOthers('/etc');
  const hidden = [...wanted.hidden, ...privateSettings];
  const { rules, aliases } = viewOf({ ...wanted, hidden }, SYSTEM);
  if (rules.some(({ path, visible }) => visible && (path === '/' || /^\/proc(\/|$)/.test(path)))) {
    throw new Refusal('invalid', 'mounts cannot name / or /proc: name the folders that are needed');
  }
  return [
    ...rules.flatMap(({ path, visible }) => {
      if (visible) return ['--ro-bind-try', path, path];
      return statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
    }),
    ...[...aliases].flatMap(([name, target]) => ['--symlink', target, name]),
  ];
}

/** Password hashes and keys, which a server that runs as root could otherwise pass on. */
function closedToOthers(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (!entry || entry.isSymbolicLink()) return [];
    const needed = entry.isDirectory() ? 0o005 : 0o004;
    if ((entry.mode & needed) !== needed) return [path];
    return entry.isDirectory() ? closedToOthers(path) : [];
  });
}
