import type { BudgetReserved, Fact, Plain } from '@cadre/contracts';
import type { Aggregate, Stamp } from '../aggregate.js';
import { runtimeNamed, type Workspace } from '../workspace/workspace.js';

export type Reservation = Plain<BudgetReserved>;

/** What one month, or one epic, has spent and set aside. */
export interface Ledger extends Stamp {
  readonly spent: number;
  readonly reserved: readonly (Reservation & { readonly drawn?: number })[];
}

export const ledgerAggregate: Aggregate<Ledger> = {
  kind: 'ledger',
  initial: (stamp) => ({ ...stamp, spent: 0, reserved: [] }),
  evolve(ledger, { case: type, value }) {
    switch (type) {
      case 'budgetReserved':
        return { ...ledger, reserved: [...ledger.reserved, value] };
      case 'budgetDrawn':
        return {
          ...ledger,
          reserved: ledger.reserved.map((each) =>
            each.run === value.run ? { ...each, drawn: value.usd } : each,
          ),
        };
      case 'budgetSettled':
        return {
          ...ledger,
          spent: ledger.spent + value.usd,
          reserved: ledger.reserved.filter(({ run }) => run !== value.run),
        };
      default:
        return ledger;
    }
  },
};

/** Less than a cent buys nothing, and sums of fractions are never exact. */
const CENT = 0.01;

/** Only these runtimes can tell Cadre what they spend. */
export function isMetered(workspace: Workspace, runtime: string): boolean {
  const kind = runtimeNamed(workspace, runtime)?.kind.case;
  return kind === 'acp' || kind === 'api';
}

export function isExhausted({ spent }: Ledger, cap: number): boolean {
  return spent > 0 && cap - spent < Math.min(CENT, cap / 100);
}

/** Sets a run's cap aside, or all that is left if that is less. Nothing while others hold the money. */
export function reserve(ledger: Ledger, cap: number, wanted: Reservation): Fact[] {
  if (isExhausted(ledger, cap) || ledger.reserved.some(({ run }) => run === wanted.run)) return [];
  const usd = Math.min(wanted.usd, cap - ledger.spent);
  const held = ledger.reserved.reduce((sum, other) => sum + other.usd, 0);
  return held + usd <= (cap - ledger.spent) * (1 + 1e-9)
    ? [{ case: 'budgetReserved', value: { ...wanted, usd } }]
    : [];
}

export function draw({ reserved }: Ledger, run: string, usd: number): Fact[] {
  const grew = reserved.some((each) => each.run === run && usd > (each.drawn ?? 0));
  return grew ? [{ case: 'budgetDrawn', value: { run, usd } }] : [];
}

/** A run costs at least what it has drawn, which is all that is known once its worker is lost. */
export function settle({ reserved }: Ledger, run: string, usd: number): Fact[] {
  const own = reserved.find((each) => each.run === run);
  return own ? [{ case: 'budgetSettled', value: { run, usd: Math.max(usd, own.drawn ?? 0) } }] : [];
}

export interface RunCap {
  readonly usd: number;
  readonly tokens: number;
}

/** Which cap a run has passed, if any. Where cost is unknown, the cap on tokens still binds. */
export function passedCap(
  cap: RunCap,
  {
    inputTokens = 0,
    outputTokens = 0,
    costUsd = 0,
  }: { inputTokens?: number; outputTokens?: number; costUsd?: number },
): string | undefined {
  if (costUsd > cap.usd)
    return `the run spent $${costUsd.toFixed(2)}, past the $${cap.usd.toFixed(2)} set aside for it`;
  return inputTokens + outputTokens > cap.tokens
    ? `the run used ${inputTokens + outputTokens} tokens, past its cap of ${cap.tokens}`
    : undefined;
}
