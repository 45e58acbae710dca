import { mkdtemp, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Plain, Source } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { removeFolder } from '@cadre/git';
import { baseEnvironment, certificateVariables, serverVariables } from './environment.js';
import type { Confinement, Isolation, Places } from './isolation.js';
import type { Redactor } from './redactor.js';
import type { Step, StepResult } from './sandbox-port.js';
import type { Slot } from './slots.js';
import { StepOutput } from './step-output.js';
import { StepServer } from './step-server.js';
import { supervise } from './supervisor.js';

/** Where a job's steps run. */
export interface Surroundings {
  readonly slot: Slot;
  readonly places: Places;
  readonly isolation: Isolation;
  readonly hidden: readonly string[];
  readonly closed: readonly string[];
}

interface StepContext extends Surroundings {
  readonly source: Plain<Source> | undefined;
  readonly signal: AbortSignal;
  readonly redactor: Redactor;
  readonly emit: (text: string) => void;
}

export async function runStep(step: Step, context: StepContext): Promise<StepResult> {
  const { slot, places, isolation, signal, redactor } = context;
  const { service, converse } = step;
  const output = new StepOutput();
  const keep = (text: string): void => {
    output.add(text);
    context.emit(text);
  };
  // A new folder each time, where no earlier step can have left a link.
  const filesDir = await mkdtemp(join(slot.home, '.cadre-'));
  try {
    using served = service && new StepServer(service);
    await using launch = await isolation.launch({
      ...(await confinementOf(step, filesDir, context)),
      served,
    });
    const cwd = isolation.inside(places).work;
    const outcome = await supervise(launch, {
      ...step,
      privateDir: slot.dir,
      signal,
      onOutput: (text) => keep(redactor.push(text)),
      wasWaiting: () => served?.wasBusy() ?? false,
      converse: converse && ((streams) => converse({ ...streams, cwd, env: launch.seen })),
    });
    keep(redactor.flush());
    return { ...outcome, output: output.toString() };
  } catch (error) {
    if (signal.aborted || !(error instanceof Refusal)) throw error;
    keep(`${error.message}\n`);
    return { ending: 'not_started', exitCode: 126, output: output.toString() };
  } finally {
    await removeFolder(filesDir);
  }
}

async function confinementOf(
  step: Step,
  filesDir: string,
  context: StepContext,
): Promise<Confinement> {
  const { places, isolation, hidden, closed, source, redactor } = context;
  const { command, network = [], mounts = [] } = step;
  const inside = isolation.inside(places);
  const certificates = network.length > 0 ? certificateVariables() : {};
  const secrets = serverVariables(step.secrets ?? []);
  for (const value of Object.values(secrets)) redactor.add(value);
  const env: Record<string, string> = {
    ...baseEnvironment(inside),
    ...certificates,
    ...source?.env,
    ...step.variables,
    ...secrets,
  };
  for (const [variable, content] of Object.entries(step.files ?? {})) {
    await writeFile(join(filesDir, variable), content);
    env[variable] = join(inside.home, basename(filesDir), variable);
  }
  if ([...command, ...Object.entries(env).flat()].some((text) => text.includes('\0'))) {
    throw new Refusal('invalid', 'a command or variable cannot hold a NUL character');
  }
  const shown = [...(source?.mounts ?? []), ...mounts, ...Object.values(certificates)];
  return { command, env, places, mounts: shown, hidden, network, closed };
}
