import { Presence, type Prompt } from '@cadre/bus';
import { runsAtOnce, type Claim, type Workspace } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Logger } from '@cadre/platform';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import PQueue from 'p-queue';
import { Runner } from './runner.js';
import type { Kinded, Subject, Trade } from './trade.js';

/** Queues the runs that are due, as many at once as a workspace allows, and takes over those whose worker is lost. */
@Injectable()
export class RunSupervisor implements OnModuleDestroy {
  /** The aggregates with a run queued or under way here, and the prompt that came meanwhile. */
  private readonly inHand = new Map<string, Prompt | undefined>();
  private readonly slots = new Map<string, PQueue>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly log: EventLog,
    private readonly presence: Presence,
    private readonly runner: Runner,
    private readonly logger: Logger,
  ) {}

  /** Returns without waiting for the run: its claim, not the delivery, is what keeps it. */
  async attend<State extends Subject, Ending extends Kinded>(
    trade: Trade<State, Ending>,
    prompt: Prompt,
  ): Promise<void> {
    const key = `${prompt.workspace}.${prompt.id}`;
    if (this.inHand.has(key)) return void this.inHand.set(key, prompt);
    this.inHand.set(key, undefined);
    const { signal } = this.stopping;
    const complain = (err: unknown): void =>
      this.logger.error({ err, subject: prompt.id }, 'a run could not be recorded');
    const letGo = (): void => {
      const missed = this.inHand.get(key);
      this.inHand.delete(key);
      if (missed && !signal.aborted) this.attend(trade, missed).catch(complain);
    };

    let work: Promise<void> | undefined;
    try {
      const [state, workspace] = await Promise.all([
        this.log.asOf(trade.aggregate, prompt),
        this.log.workspace(prompt.workspace),
      ]);
      if (state.live && trade.owns(state.live))
        await this.takeOverIfLost(trade, prompt, state.live, workspace);
      else if (trade.isDue(state) && !workspace.paused) {
        const slots = this.slotsOf(workspace);
        // One that waits looks afresh, or a comment meanwhile would void its claim and cost it its place.
        const start =
          slots.pending < slots.concurrency ? prompt : { ...prompt, delivered: undefined };
        const task = async (): Promise<void> =>
          signal.aborted ? undefined : this.runner.carryOut(trade, start, signal);
        work = slots.add(task, { priority: trade.priority?.(state) ?? 0 });
      }
    } finally {
      if (work) void work.catch(complain).finally(letGo);
      else letGo();
    }
  }

  /** Runs in hand are given back at once, and use up no attempt. */
  async onModuleDestroy(): Promise<void> {
    this.stopping.abort(new Error('its worker was shut down'));
    await Promise.all([...this.slots.values()].map((queue) => queue.onIdle()));
  }

  /** The old attempt is abandoned first, so that its result is refused should it still come. */
  private async takeOverIfLost<State extends Subject, Ending extends Kinded>(
    trade: Trade<State, Ending>,
    prompt: Prompt,
    run: Claim,
    workspace: Workspace,
  ): Promise<void> {
    if (run.worker !== this.presence.worker && (await this.presence.isAlive(run.worker))) return;
    this.logger.warn({ run: run.id, worker: run.worker }, 'a run has lost its worker');
    const lost = {
      run: run.id,
      ending: { kind: 'interrupted', cause: 'its worker was lost' },
    } as const;
    await this.log.change(trade.aggregate, prompt, prompt, (state) =>
      trade.finish(state, workspace, lost),
    );
  }

  private slotsOf(workspace: Workspace): PQueue {
    const queue = this.slots.get(workspace.workspace) ?? new PQueue();
    this.slots.set(workspace.workspace, queue);
    queue.concurrency = runsAtOnce(workspace);
    return queue;
  }
}
