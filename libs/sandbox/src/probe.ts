import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bubblewrap } from './bubblewrap.js';
import { seatbelt } from './seatbelt.js';
import { supervise } from './supervisor.js';

const OR_NONE = 'or set `sandbox: none` to run without one';

export const systemIsolation = process.platform === 'darwin' ? seatbelt : bubblewrap;

/** Starts an empty sandbox. Gives the problem with its remedy, or undefined if there is none. */
export async function probeSandbox(): Promise<string | undefined> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return `there is no sandbox for ${process.platform}: run Cadre on Linux, WSL 2 or macOS`;
  }
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'cadre-probe-')));
  try {
    const launch = await systemIsolation.launch({
      command: ['/bin/sh', '-c', ':'],
      places: { work: dir, home: dir, tmp: dir, cache: dir },
      ...{ env: {}, mounts: [], hidden: [], network: [] },
    });
    let output = '';
    const { exitCode } = await supervise(launch, {
      privateDir: dir,
      timeoutMs: 60_000,
      signal: new AbortController().signal,
      onOutput: (text) => (output += text),
    });
    return exitCode === 0 ? undefined : problemOf(exitCode, output.replace(/\s+/g, ' ').trim());
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

function problemOf(exitCode: number, output: string): string {
  if (process.platform === 'darwin') {
    return `the sandbox cannot start (${output}): run Cadre outside any other sandbox, ${OR_NONE}`;
  }
  return exitCode === 127
    ? `the sandbox needs bubblewrap: install it (\`sudo apt-get install bubblewrap\` on Debian and Ubuntu), ${OR_NONE}`
    : `the sandbox cannot start (${output}): let bwrap create user namespaces (an AppArmor profile on Ubuntu, the seccomp profile in a container), ${OR_NONE}`;
}
