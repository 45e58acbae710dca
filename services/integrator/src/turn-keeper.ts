import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage, Presence } from '@cadre/bus';
import { giveBackTurn, repositoryAggregate, takeTurn } from '@cadre/domain';
import { EventLog, repositoryRef, type Cause } from '@cadre/event-log';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import pRetry from 'p-retry';

const POLL_MS = 250;

/** Lets one integrator at a time work on a repository or an action, across replicas. */
@Injectable()
export class TurnKeeper implements OnModuleDestroy {
  private readonly stopping = new AbortController();
  private readonly turns = new Set<Promise<unknown>>();

  constructor(
    private readonly log: EventLog,
    private readonly presence: Presence,
  ) {}

  get stopped(): boolean {
    return this.stopping.signal.aborted;
  }

  /** Within one process, the caller keeps its own turns at one thing apart. */
  during(
    identity: string,
    cause: Cause,
    work: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const turn = this.take(identity, cause, work).finally(() => this.turns.delete(turn));
    this.turns.add(turn);
    return turn;
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await Promise.allSettled(this.turns);
  }

  private async take(
    identity: string,
    cause: Cause,
    work: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const signal = AbortSignal.any([this.stopping.signal, this.presence.signal]);
    const ref = repositoryRef(identity);
    const { worker } = this.presence;
    for (;;) {
      signal.throwIfAborted();
      const { lander = '' } = (await this.log.find(repositoryAggregate, ref)) ?? {};
      const lost = lander !== '' && !(await this.presence.isAlive(lander)) ? lander : '';
      const turn = await this.log.ensure(repositoryAggregate, ref, cause, (current) =>
        takeTurn(current, worker, lost),
      );
      if (turn.lander === worker) break;
      await sleep(POLL_MS);
    }
    try {
      await work(signal);
    } finally {
      // A turn that a live worker kept would hold up every other replica.
      const giveBack = (): Promise<unknown> =>
        this.log.ensure(repositoryAggregate, ref, cause, (current) =>
          giveBackTurn(current, worker),
        );
      await pRetry(giveBack, {
        retries: Infinity,
        maxTimeout: 5_000,
        shouldRetry: ({ error }) => isOutage(error) && !this.stopped,
      });
    }
  }
}
