import { randomUUID } from 'node:crypto';
import { Presence } from '@cadre/bus';
import {
  draw,
  isExhausted,
  isMetered,
  ledgerAggregate,
  reserve,
  settle,
  type Claim,
  type Ledger,
  type Ref,
  type RunCap,
  type Workspace,
} from '@cadre/domain';
import { EventLog, type Cause } from '@cadre/event-log';
import { Injectable } from '@nestjs/common';

/** A lost run goes uncharged for at most this part of its cap. */
const DRAWS_PER_RUN = 20;

/** What a run may spend. */
export interface Allowance {
  /** Absent for a runtime that spends nothing, or cannot say what it spends. */
  readonly cap?: RunCap;
  /** Why it may spend nothing. */
  readonly exhausted?: string;
  /** Takes the run's cost so far. */
  readonly draw?: (usd: number) => void;
  settle(usd: number): Promise<void>;
}

/** Sets a run's cap aside in its epic's ledger and in the month's, before the run is claimed. */
@Injectable()
export class Budgets {
  constructor(
    private readonly log: EventLog,
    private readonly presence: Presence,
  ) {}

  /** Undefined while other runs hold the money that this one needs. */
  async allow(
    workspace: Workspace,
    account: string,
    run: Claim,
    cause: Cause,
  ): Promise<Allowance | undefined> {
    // Two replicas may both set money aside for a run that only one of them then claims.
    const id = `${run.id}/${randomUUID()}`;
    const held: Ref[] = [];
    const settleAll = async (usd: number): Promise<void> => {
      for (const ref of held)
        await this.log.ensure(ledgerAggregate, ref, cause, (ledger) => settle(ledger, id, usd));
    };
    if (!isMetered(workspace, run.runtime)) return { settle: settleAll };

    const { runUsd, runTokens, epicUsd, monthUsd } = workspace.config;
    const month = new Date(this.log.now()).toISOString().slice(0, 7);
    const budgets = [
      {
        ref: { workspace: workspace.workspace, id: account },
        cap: epicUsd,
        key: 'epic',
        of: account,
      },
      {
        ref: { workspace: workspace.workspace, id: `month-${month}` },
        cap: monthUsd,
        key: 'month',
        of: month,
      },
    ];
    // A look first, so that a run that must wait writes nothing each time it asks.
    for (const { ref, cap, key, of } of budgets) {
      const ledger = await this.withoutLostWorkers(ref, cause);
      if (isExhausted(ledger, cap))
        return {
          exhausted: `${of} has spent $${ledger.spent.toFixed(2)} of its $${cap}; raise budgets.${key}.usd`,
          settle: settleAll,
        };
      if (reserve(ledger, cap, { run: id, worker: run.worker, usd: runUsd }).length === 0)
        return undefined;
    }

    let usd = runUsd;
    try {
      for (const { ref, cap } of budgets) {
        held.push(ref);
        const { reserved } = await this.log.ensure(ledgerAggregate, ref, cause, (ledger) =>
          reserve(ledger, cap, { run: id, worker: run.worker, usd }),
        );
        usd = reserved.find((each) => each.run === id)?.usd ?? 0;
        if (usd === 0) break;
      }
    } catch (error) {
      await settleAll(0);
      throw error;
    }
    if (usd > 0)
      return {
        cap: { usd, tokens: runTokens },
        draw: this.drawing(held, id, usd, cause),
        settle: settleAll,
      };
    await settleAll(0);
    return undefined;
  }

  private drawing(
    ledgers: readonly Ref[],
    id: string,
    cap: number,
    cause: Cause,
  ): (usd: number) => void {
    let recorded = 0;
    return (usd) => {
      if (usd - recorded < cap / DRAWS_PER_RUN) return;
      recorded = usd;
      // Should this fail, the next draw or the settlement covers it.
      for (const ref of ledgers)
        this.log
          .ensure(ledgerAggregate, ref, cause, (ledger) => draw(ledger, id, usd))
          .catch(() => undefined);
    };
  }

  /** A lost worker's reservations would otherwise stand for ever. */
  private async withoutLostWorkers(ref: Ref, cause: Cause): Promise<Ledger> {
    const { reserved = [] } = (await this.log.find(ledgerAggregate, ref)) ?? {};
    const lost: string[] = [];
    for (const worker of new Set(reserved.map((each) => each.worker))) {
      if (!(await this.presence.isAlive(worker))) lost.push(worker);
    }
    return this.log.ensure(ledgerAggregate, ref, cause, (ledger) =>
      ledger.reserved.flatMap(({ run, worker }) =>
        lost.includes(worker) ? settle(ledger, run, 0) : [],
      ),
    );
  }
}
