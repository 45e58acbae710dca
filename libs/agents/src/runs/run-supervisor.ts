import { setTimeout as sleep } from 'node:timers/promises';
import { BlobStore, Bus, isOutage, Presence, type Prompt } from '@cadre/bus';
import {
  interruptionsInARow,
  messageOf,
  Refusal,
  type Claim,
  type RunHistory,
  type RunResult,
  type Stamp,
  type Workspace,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Logger, SANDBOX } from '@cadre/platform';
import type { Sandbox } from '@cadre/sandbox';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import PQueue from 'p-queue';
import pRetry from 'p-retry';
import { RunMetrics } from './run-metrics.js';
import { RunSession } from './run-session.js';
import type { Kinded, Performed, Trade } from './trade.js';

type Subject = Stamp & RunHistory;

const LOOK_AGAIN_MS = 2_000;

/** Claims due runs in the log, keeps them only while the claim holds, and records how they ended. */
@Injectable()
export class RunSupervisor implements OnModuleDestroy {
  /** The aggregates with a run queued or under way here, and the prompt that came meanwhile. */
  private readonly inHand = new Map<string, Prompt | undefined>();
  private readonly slots = new Map<string, PQueue>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly blobs: BlobStore,
    private readonly presence: Presence,
    private readonly logger: Logger,
    private readonly metrics: RunMetrics,
    @Inject(SANDBOX) private readonly sandbox: Sandbox,
  ) {}

  /** Returns without waiting for the run: its claim, not the delivery, is what keeps it. */
  async attend<State extends Subject, Ending extends Kinded>(
    trade: Trade<State, Ending>,
    prompt: Prompt,
  ): Promise<void> {
    const key = `${prompt.workspace}.${prompt.id}`;
    if (this.inHand.has(key)) return void this.inHand.set(key, prompt);
    this.inHand.set(key, undefined);
    const letGo = (): void => {
      const missed = this.inHand.get(key);
      this.inHand.delete(key);
      if (missed && !this.stopping.signal.aborted) this.attend(trade, missed).catch(this.complain);
    };

    let work: Promise<void> | undefined;
    try {
      const [state, workspace] = await Promise.all([
        this.log.load(trade.aggregate, prompt),
        this.log.workspace(prompt.workspace),
      ]);
      if (state.live && trade.owns(state.live))
        await this.takeOverIfLost(trade, prompt, state.live, workspace);
      else if (trade.isDue(state) && !workspace.paused) {
        work = this.slotsOf(workspace).add(() => this.carryOut(trade, prompt), {
          priority: trade.priority?.(state) ?? 0,
        });
      }
    } finally {
      if (work) void work.catch(this.complain).finally(letGo);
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

  private async carryOut<State extends Subject, Ending extends Kinded>(
    trade: Trade<State, Ending>,
    prompt: Prompt,
  ): Promise<void> {
    if (this.stopping.signal.aborted) return;
    const { log, bus, blobs, sandbox, presence } = this;
    const workspace = await this.log.workspace(prompt.workspace);
    const subject = await log.change(trade.aggregate, prompt, prompt, (state) =>
      trade.claim(state, workspace, presence.worker),
    );
    const run = subject.live;
    if (run?.worker !== presence.worker) return;

    using claim = this.watchClaim(trade, subject, run);
    const correlation = trade.aggregate.correlation?.(subject) ?? subject.id;
    const session = new RunSession({
      bus,
      blobs,
      sandbox,
      workspace,
      subject,
      correlation,
      run,
      signal: claim.signal,
    });
    const measured = this.metrics.begin(run);
    const performed = await trade
      .perform(subject, session)
      .catch((error: unknown) => this.setback<Ending>(error, subject, claim.signal));
    measured(performed.ending.kind);

    const finish = async (): Promise<void> => {
      const result: RunResult<Ending> = {
        ...performed,
        run: run.id,
        record: await session.record(),
      };
      const current = await this.log.workspace(prompt.workspace);
      await log.change(trade.aggregate, prompt, prompt, (state) =>
        trade.finish(state, current, result),
      );
    };
    await pRetry(finish, {
      retries: 30,
      maxTimeout: 5_000,
      shouldRetry: ({ error }) => isOutage(error) && !this.stopping.signal.aborted,
    });
    this.logger.info({ run: run.id, member: run.member, runtime: run.runtime }, 'a run ended');
  }

  private async setback<Ending>(
    error: unknown,
    subject: Subject,
    signal: AbortSignal,
  ): Promise<Performed<Ending>> {
    if (signal.aborted) return { ending: { kind: 'interrupted', cause: messageOf(signal.reason) } };
    if (!(error instanceof Refusal)) this.complain(error);
    if (!isOutage(error)) return { ending: { kind: 'failed', cause: messageOf(error) } };
    // The run starts again as soon as this is recorded, so the wait for what is away belongs here.
    await sleep(Math.min(1_000 * 2 ** interruptionsInARow(subject), 60_000), undefined, {
      signal,
    }).catch(() => undefined);
    return { ending: { kind: 'interrupted', cause: messageOf(error) } };
  }

  /** Aborts when the log no longer holds the run as live, as after a cancel, or this worker may not keep it. */
  private watchClaim<State extends Subject>(
    { aggregate }: Pick<Trade<State, Kinded>, 'aggregate'>,
    subject: State,
    run: Claim,
  ): Disposable & { signal: AbortSignal } {
    const ended = new AbortController();
    const look = (): void => {
      this.log.load(aggregate, subject).then(
        ({ live }) => live?.id === run.id || ended.abort(new Error('the run was ended')),
        // A bus that stays away ends the run through the heartbeat.
        () => undefined,
      );
    };
    const stopListening = this.log.store.onAppend(
      { workspace: subject.workspace, kind: aggregate.kind, id: subject.id },
      look,
    );
    const timer = setInterval(look, LOOK_AGAIN_MS);
    return {
      signal: AbortSignal.any([ended.signal, this.stopping.signal, this.presence.signal]),
      [Symbol.dispose]: () => {
        stopListening();
        clearInterval(timer);
      },
    };
  }

  private slotsOf({ workspace, config }: Workspace): PQueue {
    const queue = this.slots.get(workspace) ?? new PQueue();
    this.slots.set(workspace, queue);
    queue.concurrency = config.maxParallel;
    return queue;
  }

  private readonly complain = (err: unknown): void =>
    this.logger.error({ err }, 'a run went wrong');
}
