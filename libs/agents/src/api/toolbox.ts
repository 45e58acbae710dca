import { jsonSchema, type ToolResultPart, type ToolSet } from 'ai';
import { z } from 'zod';
import { callTool, type ToolResult } from '../mcp/call-tool.js';
import { shortened } from '../prompts/templates.js';
import type { CadreTool, RunContext } from '../runtime-port.js';

export interface ToolCall {
  readonly toolCallId: string;
  readonly toolName: string;
  readonly input: unknown;
}

/** The tools of one run. The guard decides on those of the checkout, call by call. */
export class Toolbox {
  private refused = false;

  constructor(
    private readonly context: RunContext,
    private readonly guarded: readonly CadreTool[],
  ) {}

  /** What the model is offered now. The SDK only describes them; `call` checks and runs them. */
  get offered(): ToolSet {
    const { guard, tools } = this.context;
    return Object.fromEntries(
      [...(guard.refusing || this.refused ? [] : this.guarded), ...tools].map(
        ({ name, description, input }) => [
          name,
          {
            description,
            inputSchema: jsonSchema(
              z.toJSONSchema(input, { io: 'input', target: 'draft-7' }) as object,
            ),
          },
        ],
      ),
    );
  }

  async call(
    { toolCallId, toolName, input }: ToolCall,
    characters: number,
  ): Promise<ToolResultPart> {
    const { text, isError } = await this.resultOf(toolName, input);
    const value = shortened(text, characters) || '(no output)';
    return {
      type: 'tool-result',
      toolCallId,
      toolName,
      output: { type: isError ? 'error-text' : 'text', value },
    };
  }

  private async resultOf(name: string, input: unknown): Promise<ToolResult> {
    const tool = [...this.context.tools, ...this.guarded].find((each) => each.name === name);
    if (!tool) return { text: `there is no tool ${name}`, isError: true };
    const verdict = this.guarded.includes(tool)
      ? await this.context.guard.judge(name)
      : { allowed: true, text: '' };
    this.refused ||= !verdict.allowed;
    if (!verdict.allowed) return { text: verdict.text || `${name} is refused`, isError: true };

    const parsed = tool.input.safeParse(input);
    if (!parsed.success) return { text: z.prettifyError(parsed.error), isError: true };
    const result = await callTool(tool, parsed.data, this.context);
    return { ...result, text: [result.text, verdict.text].filter(Boolean).join('\n\n') };
  }
}
