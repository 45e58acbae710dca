import type { Plain, Source } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { serverVariables } from './environment.js';
import type { JobSite } from './job-site.js';
import type { Redactor } from './redactor.js';
import type { Step, StepResult } from './sandbox-port.js';
import { StepOutput } from './step-output.js';
import { StepServer } from './step-server.js';

interface StepContext {
  readonly site: JobSite;
  readonly source: Plain<Source> | undefined;
  readonly signal: AbortSignal;
  readonly redactor: Redactor;
  readonly emit: (text: string) => void;
}

/** Gives a step its secrets and its service, and redacts what it prints. */
export async function runStep(
  { secrets: names = [], service, ...step }: Step,
  { site, source, signal, redactor, emit }: StepContext,
): Promise<StepResult> {
  const output = new StepOutput();
  const keep = (text: string): undefined => {
    output.add(text);
    emit(text);
  };
  const secrets = serverVariables(names);
  for (const value of Object.values(secrets)) redactor.add(value);
  try {
    using served = service && new StepServer(service);
    const outcome = await site.execute({
      ...step,
      variables: { ...source?.env, ...step.variables, ...secrets },
      mounts: [...(source?.mounts ?? []), ...(step.mounts ?? [])],
      served,
      wasWaiting: () => served?.wasBusy() ?? false,
      signal,
      onOutput: (text) => keep(redactor.push(text)),
    });
    keep(redactor.flush());
    return { ...outcome, output: output.toString() };
  } catch (error) {
    if (signal.aborted || !(error instanceof Refusal) || error.code === 'unavailable') throw error;
    keep(`${error.message}\n`);
    return { ending: 'not_started', exitCode: 126, output: output.toString() };
  }
}
