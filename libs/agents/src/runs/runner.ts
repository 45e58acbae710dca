import { setTimeout as sleep } from 'node:timers/promises';
import { BlobStore, Bus, isOutage, Presence, type Prompt } from '@cadre/bus';
import {
  applyCommit,
  interruptionsInARow,
  messageOf,
  pauseOf,
  pauseRuntime,
  Refusal,
  resetTime,
  workspaceAggregate,
  type RunResult,
  type Setback,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Logger, SANDBOX } from '@cadre/platform';
import type { Sandbox } from '@cadre/sandbox';
import { Inject, Injectable } from '@nestjs/common';
import pRetry from 'p-retry';
import { Budgets, type Allowance } from './budgets.js';
import { watchClaim } from './claim-watch.js';
import { RunMetrics } from './run-metrics.js';
import { RunSession } from './run-session.js';
import type { Kinded, Performed, Subject, Trade } from './trade.js';

/** Takes one run from its admission, through its claim, to the record of how it ended. */
@Injectable()
export class Runner {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly blobs: BlobStore,
    private readonly presence: Presence,
    private readonly budgets: Budgets,
    private readonly logger: Logger,
    private readonly metrics: RunMetrics,
    @Inject(SANDBOX) private readonly sandbox: Sandbox,
  ) {}

  /** Does nothing where the run cannot start yet. The reconciler asks again. */
  async carryOut<State extends Subject, Ending extends Kinded>(
    trade: Trade<State, Ending>,
    prompt: Prompt,
    stopping: AbortSignal,
  ): Promise<void> {
    const { log } = this;
    const { aggregate } = trade;
    const [seen, workspace] = await Promise.all([
      log.asOf(aggregate, prompt),
      log.workspace(prompt.workspace),
    ]);
    const facts = trade.claim(seen, workspace, this.presence.worker);
    const preview = applyCommit(aggregate, seen, seen, facts);
    const run = seen.live ? undefined : preview.live;
    // Any other commit in between wakes this service again, so the claim need not be made anew here.
    const claim = (): Promise<State> =>
      log.change(aggregate, prompt, prompt, ({ version }) =>
        version === seen.version ? facts : [],
      );
    if (!run) {
      await claim();
      return;
    }
    if (pauseOf(workspace, run.runtime, log.now())) return;

    const correlation = aggregate.correlation?.(preview) ?? preview.id;
    const allowance = await this.budgets.allow(workspace, correlation, run, prompt);
    if (!allowance) return;
    const persist = (write: () => Promise<unknown>): Promise<unknown> =>
      pRetry(write, {
        retries: 30,
        maxTimeout: 5_000,
        shouldRetry: ({ error }) => isOutage(error) && !stopping.aborted,
      });

    let session: RunSession | undefined;
    try {
      const subject = await claim();
      if (subject.live?.worker !== run.worker) return;
      const watch = watchClaim(log, aggregate, subject, run);
      const signal = AbortSignal.any([watch.signal, stopping, this.presence.signal]);
      const { bus, blobs, sandbox } = this;
      const running = (session = new RunSession({
        bus,
        blobs,
        sandbox,
        workspace,
        subject,
        correlation,
        run,
        allowance,
        signal,
      }));
      const performed = await this.perform(trade, subject, running, allowance).finally(watch.stop);

      await persist(async () => {
        // The pause goes first, so that the run is not started again into the same limit.
        await this.pauseOnOutage(running, subject, trade.chatOf(subject), prompt);
        const result: RunResult<Ending> = {
          ...performed,
          run: run.id,
          record: await running.record(),
        };
        const current = await log.workspace(prompt.workspace);
        await log.change(aggregate, prompt, prompt, (state) =>
          trade.finish(state, current, result),
        );
      });
      this.logger.info(
        { run: run.id, name: run.name, runtime: run.runtime, ending: performed.ending.kind },
        'a run ended',
      );
    } finally {
      await persist(() => allowance.settle(session?.spent.costUsd ?? 0));
    }
  }

  private async perform<State extends Subject, Ending extends Kinded>(
    trade: Trade<State, Ending>,
    subject: State,
    session: RunSession,
    { exhausted }: Allowance,
  ): Promise<Performed<Ending>> {
    if (exhausted) return { ending: { kind: 'over_budget', cause: exhausted } };
    const measured = this.metrics.begin(session.run, session.workspace);
    const performed = await trade
      .perform(subject, session)
      .catch(async (error: unknown) => ({ ending: await this.setback(error, subject, session) }));
    measured(performed.ending.kind);
    return performed;
  }

  private async setback(
    err: unknown,
    subject: Subject,
    { signal, overspent }: RunSession,
  ): Promise<Setback> {
    if (overspent) return { kind: 'over_budget', cause: overspent };
    if (signal.aborted) return { kind: 'interrupted', cause: messageOf(signal.reason) };
    if (!(err instanceof Refusal)) this.logger.error({ err }, 'a run went wrong');
    if (!isOutage(err)) return { kind: 'failed', cause: messageOf(err) };
    // The run starts again as soon as this is recorded, so the wait for what is away belongs here.
    await sleep(Math.min(1_000 * 2 ** interruptionsInARow(subject), 60_000), undefined, {
      signal,
    }).catch(() => undefined);
    return { kind: 'interrupted', cause: messageOf(err) };
  }

  private async pauseOnOutage(
    { outage, workspace, run }: RunSession,
    subject: Subject,
    chat: string,
    prompt: Prompt,
  ): Promise<void> {
    if (!outage) return;
    const now = this.log.now();
    const untilMs = resetTime(now, outage.until, interruptionsInARow(subject));
    const pause = {
      runtime: run.runtime,
      untilMs,
      chat,
      cause: `${outage.cause} (until ${new Date(untilMs).toISOString()})`,
    };
    await this.log.change(workspaceAggregate, workspace, prompt, (current) =>
      pauseRuntime(current, pause, now),
    );
  }
}
