import type { Guard, RunSession } from '@cadre/agents';
import {
  chatAggregate,
  clip,
  forbidsGroundwork,
  GROUNDWORK_REFUSAL,
  GROUNDWORK_RULE,
  groundworkAdvice,
  planAggregate,
  type Plan,
} from '@cadre/domain';
import type { EventLog } from '@cadre/event-log';

/** An agent that keeps trying does not get to fill the log. */
const RECORDED_REFUSALS = 20;

/** The `orchestrator-groundwork` rule, as one run meets it. */
export class GroundworkGuard implements Guard {
  refusing = false;
  private calls = 0;
  private refusals = 0;

  constructor(
    private readonly log: EventLog,
    private readonly plan: Plan,
    private readonly session: RunSession,
  ) {}

  /** Another request in the same chat may hand out work while this run is under way. */
  async refresh(): Promise<void> {
    const { workspace, chat } = this.plan;
    this.refusing ||= forbidsGroundwork(
      this.plan,
      await this.log.load(chatAggregate, { workspace, id: chat }),
    );
  }

  async judge(tool: string): Promise<{ allowed: boolean; text: string }> {
    await this.refresh();
    const { run, spent } = this.session;
    if (!this.refusing) {
      const tokens = (spent.inputTokens ?? 0) + (spent.outputTokens ?? 0);
      return {
        allowed: true,
        text: groundworkAdvice({ calls: ++this.calls, tokens, usd: spent.costUsd ?? 0 }),
      };
    }
    if (++this.refusals <= RECORDED_REFUSALS) {
      const value = { run: run.id, rule: GROUNDWORK_RULE, tool: clip(tool, 200) };
      await this.log.change(planAggregate, this.plan, { cause: run.id }, () => [
        { case: 'guardRefused', value },
      ]);
    }
    return { allowed: false, text: GROUNDWORK_REFUSAL };
  }
}
