import type { Fact } from '@cadre/contracts';

export const SERVICE_NAMES = [
  'gateway',
  'planner',
  'router',
  'executor',
  'forge',
  'reviewer',
  'approval',
  'integrator',
  'notifier',
  'projector',
] as const;

export type ServiceName = (typeof SERVICE_NAMES)[number];

export type AggregateKind =
  | 'workspace'
  | 'token'
  | 'chat'
  | 'message'
  | 'plan'
  | 'issue'
  | 'repository'
  | 'session'
  | 'ledger'
  | 'trail';

/** Names an aggregate of a kind that the context gives. */
export interface Ref {
  readonly workspace: string;
  readonly id: string;
}

/** What the log knows of every aggregate. Times are milliseconds since 1970. */
export interface Stamp extends Ref {
  readonly version: number;
  readonly updatedAt: number;
}

/** Work that a service owes an aggregate, now or from a later time. */
export interface Duty {
  readonly service: ServiceName;
  readonly from?: number;
}

/** An aggregate's state is plain JSON, so that it can be kept as a snapshot. */
export interface Aggregate<State extends Stamp> {
  readonly kind: AggregateKind;
  /** The state before its first fact. */
  readonly initial: (stamp: Stamp) => State;
  readonly evolve: (state: State, fact: Fact) => State;
  /** Follows from state alone, so the reconciler finds it again after any crash. */
  readonly duties?: (state: State) => Duty[];
  /** Services that must see these very facts. */
  readonly listeners?: (state: State, facts: readonly Fact[]) => ServiceName[];
  readonly correlation?: (state: State) => string;
}

/** A rule: the facts that follow from a state. It throws a refusal to say no. */
export type Decide<State> = (state: State) => Fact[];

/** The state after one commit. */
export function applyCommit<State extends Stamp>(
  aggregate: Aggregate<State>,
  before: State | undefined,
  stamp: Stamp,
  facts: readonly Fact[],
): State {
  return facts.reduce(
    aggregate.evolve,
    before ? { ...before, ...stamp } : aggregate.initial(stamp),
  );
}

/** Makes one decision of several rules, each of which sees the facts of those before it. */
export function inTurn<State extends Stamp>(
  evolve: Aggregate<State>['evolve'],
): (state: State, ...steps: (Decide<State> | Fact[])[]) => Fact[] {
  return (start, ...steps) => {
    let state = start;
    return steps.flatMap((step) => {
      const facts = typeof step === 'function' ? step(state) : step;
      state = facts.reduce(evolve, state);
      return facts;
    });
  };
}

export function servicesToWake<State extends Stamp>(
  aggregate: Aggregate<State>,
  state: State,
  facts: readonly Fact[],
): ServiceName[] {
  const dueNow = (aggregate.duties?.(state) ?? []).filter((duty) => duty.from === undefined);
  return [
    ...new Set([
      ...dueNow.map((duty) => duty.service),
      ...(aggregate.listeners?.(state, facts) ?? []),
    ]),
  ];
}
