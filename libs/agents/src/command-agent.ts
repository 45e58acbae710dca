import type { CommandRuntime, Plain } from '@cadre/contracts';
import { failureOf } from '@cadre/sandbox';
import { failed, reportOf } from './ending.js';
import { toolAccess } from './mcp/tool-access.js';
import { runFile } from './run-file.js';
import type { AgentRuntime, RunContext, RuntimeResult } from './runtime-port.js';

/** The `command` runtime: any program that reads a prompt and prints a report line. */
export class CommandAgent implements AgentRuntime {
  constructor(private readonly settings: Plain<CommandRuntime>) {}

  async run(context: RunContext): Promise<RuntimeResult> {
    const { member, task, prompt, job, timeoutMs, idleTimeoutMs } = context;
    const { command, env, network, mounts } = this.settings;
    const { service, variables, files } = toolAccess(context);
    const result = await job.run({
      command,
      input: prompt,
      secrets: env,
      files: { ...files, CADRE_RUN_FILE: runFile(task, member) },
      service,
      variables,
      network,
      mounts,
      timeoutMs,
      idleTimeoutMs,
    });
    const failure = failureOf(result, 2_000);
    const ending =
      failure === undefined
        ? reportOf(result.output, context)
        : { failure: `the agent ${failure}` };
    return { ending: 'report' in ending ? ending : failed(ending.failure, result.output, context) };
  }
}
