import { readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { removeFolder } from '@cadre/git';
import { proxyVariables } from '../environment.js';
import { INSIDE, type Isolation, noIsolation } from '../isolation.js';
import { listenOnLoopback } from '../step-server.js';
import { STEPS_COMMAND } from './layout.js';

/** The container confines a step. This keeps one step from the next, and opens the way to the proxy. */
export function containerIsolation(proxy: Server): Isolation {
  return {
    ...noIsolation,
    async launch(confinement) {
      const env = { ...confinement.env };
      if (confinement.network.length > 0)
        Object.assign(env, proxyVariables(await listenOnLoopback(proxy)));
      const launch = await noIsolation.launch({ ...confinement, env });
      return { ...launch, contained: true, killAll, [Symbol.asyncDispose]: emptyTmp };
    },
  };
}

/** `killAll` would end other people's processes anywhere but in a container of its own. */
export function requireOwnContainer(): void {
  const first = readFileSync('/proc/1/cmdline', 'utf8');
  if (process.ppid !== 1 || first !== `${STEPS_COMMAND.join('\0')}\0`)
    throw new Error('steps run only in a container with a process namespace of its own');
}

/** The signal reaches every process but this one and the first, however it has hidden. */
async function killAll(): Promise<void> {
  for (;;) {
    try {
      process.kill(-1, 'SIGKILL');
    } catch {
      // There is none left.
      return;
    }
    await sleep(2);
  }
}

async function emptyTmp(): Promise<void> {
  const names = await readdir(INSIDE.tmp);
  await Promise.allSettled(names.map((name) => removeFolder(join(INSIDE.tmp, name))));
}
