import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import { z } from 'zod';
import { SERVER_NAME } from '../mcp/tool-access.js';
import type { CadreTool, Guard } from '../runtime-port.js';

/** The kinds of tool that are known to touch source, a shell or the network. */
const GROUNDWORK = new Set(['read', 'search', 'edit', 'delete', 'move', 'execute', 'fetch']);

const mcpInput = z.object({ server: z.literal(SERVER_NAME), tool: z.string() });

/** Answers for the agent's own tools. The sandbox bounds what they do, so only the guard says no. */
export class ToolPolicy {
  private readonly calls = new Map<string, ToolCallUpdate>();
  private readonly verdicts = new Map<string, Promise<boolean>>();
  private readonly notes = new Set<string>();
  /** Cadre's tools, as the known agents title them. */
  private readonly ownTitles: Set<string>;

  constructor(
    private readonly guard: Guard,
    tools: readonly CadreTool[],
  ) {
    const server = SERVER_NAME;
    this.ownTitles = new Set(
      tools.flatMap(({ name }) => [
        `mcp__${server}__${name}`,
        `mcp.${server}.${name}`,
        `${server}_${name}`,
        `${name} (${server} MCP Server)`,
      ]),
    );
  }

  async permit({
    toolCall,
    options,
  }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const call = this.note(toolCall);
    const allowed = this.isOwn(call) || (await this.judge(call));
    // Never for always, if it can be helped: the guard may turn on in mid-run.
    const kinds = allowed ? ['allow_once', 'allow_always'] : ['reject_once', 'reject_always'];
    const [option] = kinds.flatMap((wanted) => options.filter(({ kind }) => kind === wanted));
    return {
      outcome: option
        ? { outcome: 'selected', optionId: option.optionId }
        : { outcome: 'cancelled' },
    };
  }

  /** Asking is optional for an agent. True when it has begun, unasked, what the guard refuses. */
  async trespasses(update: ToolCallUpdate): Promise<boolean> {
    const call = this.note(update);
    const begun = call.status === 'completed' || call.status === 'in_progress';
    if (
      !begun ||
      !GROUNDWORK.has(call.kind ?? '') ||
      this.isOwn(call) ||
      this.verdicts.has(call.toolCallId)
    )
      return false;
    return !(await this.judge(call));
  }

  /** What the guard has said since the last call. An answer to a permission request has no room for it. */
  takeNotes(): string {
    const text = [...this.notes].join('\n');
    this.notes.clear();
    return text;
  }

  private note(update: ToolCallUpdate): ToolCallUpdate {
    const { toolCallId, rawInput } = update;
    const known = this.calls.get(toolCallId);
    const call = {
      toolCallId,
      kind: update.kind ?? known?.kind,
      title: update.title ?? known?.title,
      status: update.status ?? known?.status,
      rawInput: mcpInput.safeParse(rawInput).data ?? known?.rawInput,
    };
    this.calls.set(toolCallId, call);
    return call;
  }

  /** The model chooses a shell command's title, so there the title alone proves nothing. */
  private isOwn({ title, kind, rawInput }: ToolCallUpdate): boolean {
    return (
      this.ownTitles.has(title ?? '') && (!GROUNDWORK.has(kind ?? '') || rawInput !== undefined)
    );
  }

  private judge({ toolCallId, kind }: ToolCallUpdate): Promise<boolean> {
    const verdict =
      this.verdicts.get(toolCallId) ??
      this.guard.judge(kind ?? 'other').then(({ allowed, text }) => {
        if (text) this.notes.add(text);
        return allowed;
      });
    this.verdicts.set(toolCallId, verdict);
    return verdict;
  }
}
