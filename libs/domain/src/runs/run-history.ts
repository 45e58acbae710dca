import {
  RunKind,
  RunOutcome,
  type Fact,
  type FactOf,
  type Plain,
  type Run,
  type RunClaimed,
  type RunRecord,
  type Usage,
} from '@cadre/contracts';
import { clip } from '../text.js';
import type { Setback } from './run-result.js';

export type Claim = Plain<RunClaimed>;

/** The runs of a plan or of an issue. At most one is live. */
export interface RunHistory {
  readonly id: string;
  readonly runs: readonly Plain<Run>[];
  /** All that it has had, where `runs` keeps only the latest. */
  readonly runCount: number;
  readonly live?: Claim | undefined;
}

/** A run is started again for free only this often in a row, in case it is what kills its worker. */
const MAX_INTERRUPTIONS = 10;
export const SUMMARY_CHARACTERS = 32_000;

export function evolveRuns<State extends RunHistory>(
  state: State,
  { case: type, value }: FactOf<'runClaimed' | 'runEnded'>,
): State {
  if (type === 'runClaimed') {
    const { id, name, kind, member, runtime, escalation } = value;
    const run = {
      id,
      name,
      kind,
      member,
      runtime,
      escalation,
      outcome: RunOutcome.UNSPECIFIED,
      summary: '',
    };
    return { ...state, live: value, runs: [...state.runs, run], runCount: state.runCount + 1 };
  }
  const { outcome, summary, record } = value;
  return {
    ...state,
    live: undefined,
    runs: state.runs.map((run) =>
      run.id === value.id ? { ...run, outcome, summary, record } : run,
    ),
  };
}

const ROLES: Record<RunKind, string> = {
  [RunKind.UNSPECIFIED]: '',
  [RunKind.PLAN]: 'orchestrator',
  [RunKind.REPORT]: 'orchestrator',
  [RunKind.EXECUTE]: 'worker',
  [RunKind.BRIEF]: 'worker',
  [RunKind.REVIEW]: 'reviewer',
};

/** Binds a run to one role and one job, under `parent`: its epic, chat or reporter. */
export function claim(
  history: RunHistory,
  parent: string,
  run: Pick<Claim, 'kind' | 'member' | 'runtime' | 'worker' | 'configVersion'> & Partial<Claim>,
): Fact {
  const name = `${parent}/${ROLES[run.kind]} ${history.id}`;
  return {
    case: 'runClaimed',
    value: {
      id: `${history.id}-r${history.runCount + 1}`,
      name,
      localFirst: false,
      escalation: false,
      ...run,
    },
  };
}

/** For a run that is not started again. */
export function outcomeOfSetback({ kind }: Setback): RunOutcome {
  return kind === 'over_budget' ? RunOutcome.OVER_BUDGET : RunOutcome.FAILED;
}

/** Ends the live run, if there is one. */
export function endRun(
  { live }: RunHistory,
  outcome: RunOutcome,
  summary: string,
  record?: Plain<RunRecord>,
): Fact[] {
  return live
    ? [
        {
          case: 'runEnded',
          value: { id: live.id, outcome, summary: clip(summary, SUMMARY_CHARACTERS), record },
        },
      ]
    : [];
}

export function interruptionsInARow({ runs }: RunHistory): number {
  const ended = runs.filter(({ outcome }) => outcome !== RunOutcome.UNSPECIFIED);
  return (
    ended.length - 1 - ended.findLastIndex(({ outcome }) => outcome !== RunOutcome.INTERRUPTED)
  );
}

/** The count begins again after each stop, so that a retry gets its own free restarts. */
export function mayRestartFree(history: RunHistory): boolean {
  return interruptionsInARow(history) % (MAX_INTERRUPTIONS + 1) < MAX_INTERRUPTIONS;
}

export function usageOf(runs: readonly Plain<Run>[]): Plain<Usage> {
  const sum = (figure: (record: Plain<RunRecord>) => number | undefined): number | undefined => {
    const known = runs.flatMap(({ record }) => (record && figure(record)) ?? []);
    return known.length > 0 ? known.reduce((total, each) => total + each) : undefined;
  };
  return {
    runs: runs.length,
    unpricedRuns: runs.filter(({ record }) => record?.costUsd === undefined).length,
    tokens: sum(({ inputTokens, outputTokens }) =>
      inputTokens === undefined ? outputTokens : inputTokens + (outputTokens ?? 0),
    ),
    costUsd: sum(({ costUsd }) => costUsd),
    durationMs: sum(({ durationMs }) => durationMs) ?? 0,
  };
}
