import {
  client,
  type ClientApp,
  type SessionConfigOption,
  type SessionUpdate,
  type StopReason,
} from '@agentclientprotocol/sdk/unstable';
import { z } from 'zod';
import { reportOf } from '../ending.js';
import { Narrator } from '../narrator.js';
import { outageIn } from '../outage.js';
import { render } from '../prompts/templates.js';
import { REPORT_MARK } from '../report.js';
import type { CadreTool, RunContext } from '../runtime-port.js';
import type { Connection } from './connection.js';
import type { Profile } from './profiles.js';
import { ToolPolicy } from './tool-policy.js';
import { Usage } from './usage.js';

export interface SavedSession {
  readonly id: string;
  readonly costUsd?: number | undefined;
}

/** Turns that are added to tell the agent of the guard, or that it has not reported. */
const MAX_REMINDERS = 2;

const claudeLimit = z.object({
  '_claude/rateLimit': z.object({ status: z.literal('rejected'), resetsAt: z.number() }),
});
const geminiModel = z.object({
  quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }),
});

/** One session with an agent: its turns, and all that it tells during them. */
export class AcpSession {
  readonly client: ClientApp;
  readonly narrator: Narrator;
  readonly usage: Usage;
  /** Cadre's tools, whose answers also carry the guard's advice. */
  readonly tools: CadreTool[];
  id = '';
  model: string | undefined;
  stopReason: StopReason | undefined;
  /** When the agent says that its rate limit resets. */
  resetsAt: number | undefined;
  hasWorked = false;
  private readonly policy: ToolPolicy;
  /** Set once the session is open. What comes before is a replay of its past. */
  private connection: Connection | undefined;
  private interrupted = false;

  constructor(
    private readonly context: RunContext,
    private readonly profile: Profile,
    private readonly saved?: SavedSession,
  ) {
    this.narrator = new Narrator(context);
    this.usage = new Usage(profile.costRestarts ? 0 : saved?.costUsd);
    this.policy = new ToolPolicy(context.guard, context.tools);
    this.tools = context.tools.map((tool) => ({
      ...tool,
      call: async (input) =>
        [await tool.call(input), this.policy.takeNotes()].filter(Boolean).join('\n\n'),
    }));
    this.client = client({ name: 'cadre' })
      .onRequest('session/request_permission', ({ params }) => this.policy.permit(params))
      .onNotification('session/update', ({ params }) => this.hear(params.update));
  }

  /** Opens the session and prompts until the agent has reported, or will not. */
  async work(connection: Connection): Promise<void> {
    await this.open(connection);
    this.connection = connection;
    await this.turn(
      connection,
      (this.saved ? `${render('resumed', {})}\n` : '') + this.context.prompt,
    );
    for (let reminders = 0; reminders < MAX_REMINDERS; reminders++) {
      const reminder = this.reminder(reminders === 0);
      if (reminder === undefined) return;
      await this.turn(connection, reminder);
    }
  }

  private async open({ agent, greeting, cwd, mcpServers }: Connection): Promise<void> {
    const request = { cwd, mcpServers, _meta: this.profile.meta };
    let options: SessionConfigOption[] | null | undefined;
    if (this.saved) {
      const again = { ...request, sessionId: (this.id = this.saved.id) };
      const resumes = greeting.agentCapabilities?.sessionCapabilities?.resume;
      ({ configOptions: options } = await agent.request(
        resumes ? 'session/resume' : 'session/load',
        again,
      ));
    } else {
      ({ sessionId: this.id, configOptions: options } = await agent.request(
        'session/new',
        request,
      ));
    }
    const model = options?.find(({ category }) => category === 'model')?.currentValue;
    if (typeof model === 'string') this.model = model;
  }

  private async turn({ agent }: Connection, text: string): Promise<void> {
    this.narrator.newTurn();
    this.interrupted = false;
    this.stopReason = undefined;
    const response = await agent.request('session/prompt', {
      sessionId: this.id,
      prompt: [{ type: 'text', text }],
    });
    this.narrator.end();
    this.stopReason = response.stopReason;
    this.model =
      geminiModel.safeParse(response._meta).data?.quota.model_usage.at(-1)?.model ?? this.model;
    this.usage.turnEnded(response);
    this.meterUnlessDone();
  }

  /** Some agents tell their cost only at the very end, and a cap must not throw away work that is paid for. */
  private meterUnlessDone(): void {
    const { reported, meter } = this.context;
    if (!reported() && !this.narrator.words.includes(REPORT_MARK)) meter(this.usage.spent);
  }

  private reminder(first: boolean): string | undefined {
    const ending = reportOf(this.narrator.words, this.context);
    if ('report' in ending || this.resetsAt || outageIn(this.narrator.words)) return undefined;
    const notes = this.policy.takeNotes();
    if (!this.interrupted && notes === '' && !(first && this.stopReason === 'end_turn'))
      return undefined;
    return [notes, render('reminder', { problem: ending.failure })].filter(Boolean).join('\n\n');
  }

  private async hear(update: SessionUpdate): Promise<void> {
    if (!this.connection) return;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        this.hasWorked = true;
        if (update.content.type === 'text') this.narrator.speaks(update.content.text);
        return;
      case 'usage_update': {
        const limit = claudeLimit.safeParse(update._meta).data?.['_claude/rateLimit'];
        if (limit) this.resetsAt = limit.resetsAt * 1_000;
        this.usage.update(update);
        this.meterUnlessDone();
        return;
      }
      case 'tool_call':
      case 'tool_call_update':
        this.hasWorked = true;
        if (update.sessionUpdate === 'tool_call') {
          this.narrator.acts(update.title);
          this.context.meter(this.usage.spent);
        }
        if (update.status === 'completed' || update.status === 'failed') this.usage.toolEnded();
        if (!(await this.policy.trespasses(update))) return;
        this.interrupted = true;
        return this.connection.agent.notify('session/cancel', { sessionId: this.id });
      default:
    }
  }
}
