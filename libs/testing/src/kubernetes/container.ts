import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { V1Container } from '@kubernetes/client-node';
import { execa, type ResultPromise } from 'execa';

const RUNNER_FOLDER = '/opt/cadre/runner';
const NOT_IN_AN_IMAGE = ['proc', 'dev', 'sys', 'run', 'tmp', 'opt', 'cadre', 'job'];

export interface ContainerStart {
  readonly container: V1Container;
  readonly env: Record<string, string>;
  readonly user: number;
  /** Holds a folder for each of the pod's volumes. */
  readonly volumes: string;
  readonly build: string;
}

/**
 * Runs a container's command in namespaces of its own for processes, users and mounts. Its image
 * is this machine's root, read-only, and its network this machine's.
 */
export function startContainer(start: ContainerStart): ResultPromise<{ reject: false }> {
  const { container, env, user, volumes, build } = start;
  const command = [...(container.command ?? []), ...(container.args ?? [])];
  const image = [
    ...readdirSync('/').flatMap((name) => (NOT_IN_AN_IMAGE.includes(name) ? [] : `/${name}`)),
    ...readdirSync('/opt').flatMap((name) => (name === 'cadre' ? [] : `/opt/${name}`)),
  ];
  const mounts = (container.volumeMounts ?? []).flatMap((mount) => {
    const folder = join(volumes, mount.name, mount.subPath ?? '');
    mkdirSync(folder, { recursive: true });
    return [mount.readOnly ? '--ro-bind' : '--bind', folder, mount.mountPath];
  });
  // Tests' agents, Node.js and its libraries must be there even if they lie where a volume is mounted.
  const node = ['..', '../../lib'].map((path) => join(process.execPath, path));
  const needed = [process.cwd(), ...node].filter((path) => path.startsWith('/tmp/'));
  const isRunner = command.some((word) => word.startsWith(RUNNER_FOLDER));
  const options = [
    ['--unshare-user', '--uid', String(user), '--gid', String(user), '--cap-drop', 'ALL'],
    ['--unshare-pid', '--as-pid-1', '--die-with-parent', '--new-session'],
    image.flatMap((path) => ['--ro-bind-try', path, path]),
    isRunner ? ['--ro-bind', join(build, 'runner'), RUNNER_FOLDER] : [],
    ['--proc', '/proc', '--dev', '/dev', ...mounts],
    needed.flatMap((path) => ['--ro-bind-try', path, path]),
    ['--remount-ro', '/', '--chdir', container.workingDir ?? '/'],
  ].flat();
  return execa('bwrap', [...options, '--', ...command], {
    env: { PATH: process.env.PATH, HOME: '/', ...env },
    extendEnv: false,
    reject: false,
  });
}
