import { mkdtemp, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { removeFolder } from '@cadre/git';
import { baseEnvironment, certificateVariables } from './environment.js';
import type { Confinement, Isolation, Places } from './isolation.js';
import type { Outcome, StepProcess } from './job-site.js';
import { supervise } from './supervisor.js';

/** Where a job's steps run. */
export interface Surroundings {
  readonly places: Places;
  readonly isolation: Isolation;
  readonly hidden: readonly string[];
  readonly closed: readonly string[];
  /** A folder that no running process can reach. */
  readonly privateDir: string;
  /** A Node.js that the process can start. */
  readonly node: string;
}

/** Runs a process on this machine, confined by its isolation. */
export async function executeHere(step: StepProcess, where: Surroundings): Promise<Outcome> {
  const { places, isolation, privateDir, node } = where;
  const { converse } = step;
  // A new folder each time, where no earlier step can have left a link.
  const filesDir = await mkdtemp(join(places.home, '.cadre-'));
  try {
    await using launch = await isolation.launch(await confinementOf(step, filesDir, where));
    const cwd = isolation.inside(places).work;
    return await supervise(launch, {
      ...step,
      privateDir,
      converse: converse && ((streams) => converse({ ...streams, cwd, node, env: launch.seen })),
    });
  } finally {
    await removeFolder(filesDir);
  }
}

async function confinementOf(
  { command, variables, files = {}, network = [], mounts = [], served }: StepProcess,
  filesDir: string,
  { places, isolation, hidden, closed }: Surroundings,
): Promise<Confinement> {
  const inside = isolation.inside(places);
  const certificates = network.length > 0 ? certificateVariables() : {};
  const env: Record<string, string> = { ...baseEnvironment(inside), ...certificates, ...variables };
  for (const [variable, content] of Object.entries(files)) {
    await writeFile(join(filesDir, variable), content);
    env[variable] = join(inside.home, basename(filesDir), variable);
  }
  if ([...command, ...Object.entries(env).flat()].some((text) => text.includes('\0'))) {
    throw new Refusal('invalid', 'a command or variable cannot hold a NUL character');
  }
  const shown = [...mounts, ...Object.values(certificates)];
  return { command, env, places, mounts: shown, hidden, network, closed, served };
}
