import type { CommandRuntime, Plain } from '@cadre/contracts';
import { failureOf } from '@cadre/sandbox';
import { parseReport } from './report.js';
import type { AgentRuntime, RunContext, RuntimeResult } from './runtime-port.js';

/** The `command` runtime: any program that reads a prompt and prints a report line. */
export class CommandAgent implements AgentRuntime {
  constructor(private readonly settings: Plain<CommandRuntime>) {}

  async run({
    member,
    task,
    prompt,
    job,
    timeoutMs,
    idleTimeoutMs,
  }: RunContext): Promise<RuntimeResult> {
    const { command, env, network, mounts } = this.settings;
    const files = { CADRE_RUN_FILE: JSON.stringify({ ...task, member: member.id }) };
    const result = await job.run({
      command,
      input: prompt,
      secrets: env,
      files,
      network,
      mounts,
      timeoutMs,
      idleTimeoutMs,
    });
    const failure = failureOf(result, 2_000);
    return {
      ending:
        failure === undefined ? parseReport(result.output) : { failure: `the agent ${failure}` },
    };
  }
}
