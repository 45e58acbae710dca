import { checkRuntime } from '@cadre/agents';
import { installHint } from '@cadre/config';
import type { Config, Plain, Runtime, Source } from '@cadre/contracts';
import type { Mirror } from '@cadre/git';
import { type Job, type JobSpec, LocalSandbox, type StepResult } from '@cadre/sandbox';
import { LiveOutput } from '../follow/live-output.js';
import type { Session } from '../session.js';

/** Tries parts of a config in this machine's sandbox, as a run would. A fault is thrown with its remedy. */
export class Rehearsal {
  constructor(
    private readonly session: Session,
    private readonly config: Plain<Config>,
    private readonly dir: string,
  ) {}

  async runtime(runtime: Plain<Runtime>): Promise<string> {
    await using job = await this.open({ onOutput: () => undefined });
    const { detail, fault } = await checkRuntime(runtime, job);
    if (!fault) return detail;
    const install = runtime.kind.case === 'acp' && installHint(runtime.kind.value.profile);
    const remedy = {
      variables: 'export that where Cadre runs, or change the name in cadre.yaml',
      program: install
        ? `run: ${install}`
        : 'install it on PATH, or mend command and mounts in cadre.yaml',
      handshake: 'check its key, and its command and network in cadre.yaml',
    }[fault];
    throw new Error(`${detail}; ${remedy}`);
  }

  /** Runs a source's set-up and check on its tip. */
  async source(source: Plain<Source>, mirror: Mirror): Promise<string | { note: string }> {
    const output = new LiveOutput(this.session.terminal, false);
    await using job = await this.open({
      checkout: { source, mirror, commit: await mirror.tip() },
      onOutput: (text) => output.add({ issue: source.name, text }),
    });
    const mustPass = (key: 'setup' | 'check', result: StepResult | undefined): void => {
      output.flush();
      if (!result || (result.ending === 'exited' && result.exitCode === 0)) return;
      const how =
        result.ending === 'exited'
          ? `exited with ${result.exitCode}`
          : result.ending.replace('_', ' ');
      throw new Error(`\`${source[key]}\` ${how}; mend the source, or \`${key}\` in cadre.yaml`);
    };

    const { setupTimeoutMs, checkTimeoutMs: timeoutMs } = this.config;
    mustPass('setup', await job.setUp(setupTimeoutMs));
    if (!source.check) return { note: 'none, so changes are unchecked; add `check` to cadre.yaml' };
    const command = ['/bin/sh', '-c', source.check];
    mustPass('check', await job.run({ command, network: source.checkNetwork, timeoutMs }));
    return `\`${source.check}\` passes`;
  }

  private open(spec: Pick<JobSpec, 'checkout' | 'onOutput'>): Promise<Job> {
    return new LocalSandbox({ dir: this.dir, hidden: [this.session.state.path()] }).open({
      ...spec,
      mode: this.config.sandbox,
      workspace: 'doctor',
      signal: new AbortController().signal,
    });
  }
}
