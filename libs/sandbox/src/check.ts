import type { CheckResult, Config, Plain, Source } from '@cadre/contracts';
import { clipStart } from '@cadre/domain';
import type { Job, Step, StepResult } from './sandbox-port.js';

const OUTPUT_CHARACTERS = 16_000;

type Timing = Pick<Plain<Config>, 'checkTimeoutMs' | 'checkRetries'>;

export function shell(command: string): Step['command'] {
  return ['sh', '-c', command];
}

/** Why a step failed, with the end of its output. Undefined if it succeeded. */
export function failureOf(result: StepResult | undefined, characters = 4_000): string | undefined {
  if (!result || (result.ending === 'exited' && result.exitCode === 0)) return undefined;
  const how = {
    exited: `exited with status ${result.exitCode}`,
    timed_out: 'was stopped at its time limit',
    silent: 'was stopped after a long silence',
    not_started: 'could not start',
    killed: 'was killed',
  }[result.ending];
  return `${how}\n${clipStart(result.output.trim(), characters)}`.trim();
}

/** Why the source's set-up failed, if it did. */
export async function setUp(
  job: Job,
  source: Plain<Source>,
  { setupTimeoutMs }: Pick<Plain<Config>, 'setupTimeoutMs'>,
): Promise<string | undefined> {
  const failure = failureOf(await job.setUp(setupTimeoutMs));
  return failure && `the set-up \`${source.setup}\` ${failure}`;
}

/** Runs a check on `tree`, which the checkout holds now. One that fails and then passes is flaky. */
export async function runCheck(
  job: Job,
  tree: string,
  command: string,
  source: Plain<Source>,
  timing: Timing,
): Promise<Plain<CheckResult>> {
  for (let retries = 0; ; retries++) {
    const result = await job.run({
      command: shell(command),
      network: source.checkNetwork,
      timeoutMs: timing.checkTimeoutMs,
    });
    const failure = failureOf(result, OUTPUT_CHARACTERS);
    if (failure === undefined)
      return {
        command,
        passed: true,
        flaky: retries > 0,
        output: clipStart(result.output, OUTPUT_CHARACTERS),
      };
    if (retries >= timing.checkRetries || result.ending !== 'exited')
      return { command, passed: false, flaky: false, output: failure };
    // What the first run wrote must not be the reason that the second one passes.
    await job.restore(tree);
  }
}

export function describeFailedCheck({ command, output }: Plain<CheckResult>): string {
  const [how = '', ...rest] = output.split('\n');
  return `\`${command}\` ${how}\n${clipStart(rest.join('\n'), 6_000)}`.trim();
}
