import { messageOf, Refusal } from '@cadre/domain';
import { redacted } from '../redacted.js';
import type { CadreTool, RunContext } from '../runtime-port.js';

export interface ToolResult {
  readonly text: string;
  readonly isError: boolean;
}

/** No secret goes into a tool or comes out of one. A fault of Cadre's own is also told to watchers. */
export async function callTool(
  tool: CadreTool,
  input: Record<string, unknown>,
  { job, say }: Pick<RunContext, 'job' | 'say'>,
): Promise<ToolResult> {
  try {
    return { text: job.redact(await tool.call(redacted(input, job))), isError: false };
  } catch (error) {
    const text = job.redact(messageOf(error));
    if (!(error instanceof Refusal)) say(`[the tool ${tool.name} failed: ${text}]\n`);
    return { text, isError: true };
  }
}
