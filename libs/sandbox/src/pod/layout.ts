import { join } from 'node:path';
import { INSIDE } from '../isolation.js';

/** Where the runner image has the runner. */
export const RUNNER_SCRIPT = '/opt/cadre/runner/runner.js';

/** The pod's volume. Only the runner sees all of it. */
export const VOLUME = '/job';

/** Where the steps' container sees the copy of the runner, and the store of git objects. */
export const COPY = '/cadre/runner';
export const GIT = '/cadre/git';
export const STORE = 'store.git';

/** Holds the port of the pod's loopback on which the runner waits for the steps' container. */
export const PORT_FILE = 'port';

/** The volume's folders that the steps' container has. */
export const SHARED = [
  ...(['work', 'home', 'cache', 'tmp'] as const).map((name) => ({
    subPath: name,
    mountPath: INSIDE[name],
    readOnly: false,
  })),
  { subPath: 'git', mountPath: GIT, readOnly: true },
  { subPath: 'runner', mountPath: COPY, readOnly: true },
];

/** Starts a program of the copy with the libraries that came with it, so that any image will do. */
export function copied(program: string): string[] {
  return [join(COPY, 'loader'), '--library-path', join(COPY, 'lib'), join(COPY, 'lib', program)];
}

/** The shell stays as the first process, to collect orphans. */
export const STEPS_COMMAND = [
  ...copied('sh'),
  '-c',
  `${copied('node').join(' ')} ${COPY}/runner.mjs steps; exit $?`,
];
