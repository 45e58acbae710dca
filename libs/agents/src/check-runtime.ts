import type { Plain, Runtime } from '@cadre/contracts';
import { oneLine, secretsOf } from '@cadre/domain';
import type { Job } from '@cadre/sandbox';

export interface RuntimeCheck {
  /** What was found, or what is wrong. */
  readonly detail: string;
  readonly fault?: 'variables' | 'program' | 'handshake';
}

/** Exits with 1 without the program, and with 2 without the script that it is given. */
const FIND_PROGRAM = `case $1 in */*) [ -x "$1" ] ;; *) command -v -- "$1" ;; esac || exit 1
case $2 in /*) [ -e "$2" ] || exit 2 ;; esac`;

/** Tries a runtime in an empty job, as far as that goes with no call to a model. */
export async function checkRuntime(runtime: Plain<Runtime>, job: Job): Promise<RuntimeCheck> {
  const { kind } = runtime;
  if (kind.case === 'acp' || kind.case === 'command') {
    const { command, mounts } = kind.value;
    const found = await job.run({
      command: ['sh', '-c', FIND_PROGRAM, 'sh', ...command],
      mounts,
      timeoutMs: 60_000,
    });
    if (found.ending !== 'exited') return { fault: 'program', detail: oneLine(found.output) };
    const missing = command[found.exitCode === 2 ? 1 : 0] ?? '';
    if (found.exitCode !== 0)
      return { fault: 'program', detail: `${missing} is not found inside the sandbox` };
  }
  const unset = secretsOf(runtime).filter((name) => !process.env[name]);
  if (unset.length > 0) return { fault: 'variables', detail: `not set: ${unset.join(', ')}` };
  if (kind.case === 'api')
    return { detail: `${kind.value.model} is configured, and was not called` };
  if (kind.case !== 'acp') return { detail: 'its program is there' };

  const { handshake } = await import('./acp/handshake.js');
  const result = await handshake(kind.value, job);
  return 'agent' in result
    ? { detail: `${oneLine(result.agent)} opens a session` }
    : { fault: 'handshake', detail: `it opens no ACP session: ${oneLine(result.problem)}` };
}
