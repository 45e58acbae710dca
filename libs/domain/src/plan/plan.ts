import {
  PlanStage,
  RunKind,
  RunOutcome,
  type ChildAdopted,
  type ChildObserved,
  type Fact,
  type Plain,
} from '@cadre/contracts';
import { inTurn, type Aggregate, type Duty, type Stamp } from '../aggregate.js';
import { planMessages } from '../chat/plan-messages.js';
import {
  deliveryDuties,
  evolveDelegation,
  NO_DELEGATION,
  sleeps,
  type Delegation,
} from '../delegation/delegation.js';
import type { Draft } from '../issue/issue.js';
import { evolveRuns, type RunHistory } from '../runs/run-history.js';
import { restingPlace } from './resting-place.js';

export type Child = Plain<ChildObserved>;

/** A request and what became of it. With several issues, it is also their epic. */
export interface Plan extends Stamp, RunHistory {
  readonly chat: string;
  readonly request: string;
  readonly requester: string;
  readonly requestedAt: number;
  readonly stage: PlanStage;
  /** Why each earlier planning run failed. */
  readonly feedback: readonly string[];
  readonly orchestrator: string;
  readonly title: string;
  readonly summary: string;
  readonly issues: readonly Draft[];
  /** Its issues are yet to be filed, or to be cancelled. */
  readonly unrouted: boolean;
  readonly cancelledBy: string;
  /** How each issue stood when last seen. */
  readonly children: Readonly<Record<string, Child>>;
  /** The chat has been told that only people can move it. */
  readonly stalled: boolean;
  readonly facts: string;
  /** Issues that members filed under it. */
  readonly adopted: readonly Plain<ChildAdopted>[];
  readonly delegation: Delegation;
}

export const decidePlanInTurn = inTurn(evolvePlan);

export const planAggregate: Aggregate<Plan> = {
  kind: 'plan',
  initial: (stamp) => ({
    ...stamp,
    chat: '',
    request: '',
    requester: '',
    requestedAt: stamp.updatedAt,
    stage: PlanStage.PLANNING,
    runs: [],
    feedback: [],
    orchestrator: '',
    title: '',
    summary: '',
    issues: [],
    unrouted: false,
    cancelledBy: '',
    children: {},
    stalled: false,
    facts: '',
    adopted: [],
    delegation: NO_DELEGATION,
    runCount: 0,
  }),
  evolve: evolvePlan,
  duties,
  listeners: (plan, facts) => [
    ...(planMessages(plan, facts).length > 0 ? (['notifier'] as const) : []),
    // Issues that came to rest while the router was still at work have not closed the plan yet.
    ...(facts.some((fact) => fact.case === 'planRouted' || fact.case === 'childAdopted')
      ? (['planner'] as const)
      : []),
  ],
};

/** Whether the orchestrator's next run, for the plan or for the report, can start. */
export function awaitsOrchestrator({ stage, live, delegation, runs }: Plan): boolean {
  const last = runs.at(-1);
  const asleep = last?.outcome === RunOutcome.DELEGATED && sleeps(delegation, last.member);
  return !live && !asleep && (stage === PlanStage.PLANNING || stage === PlanStage.REPORTING);
}

function duties(plan: Plan): Duty[] {
  const owed = deliveryDuties(plan.delegation);
  if (plan.live) owed.push({ service: 'planner', from: 0 });
  if (awaitsOrchestrator(plan)) owed.push({ service: 'planner' });
  if (plan.unrouted) owed.push({ service: 'router' });
  return owed;
}

function evolvePlan(before: Plan, fact: Fact): Plan {
  const plan = { ...before, delegation: evolveDelegation(before.delegation, fact) };
  const { case: type, value } = fact;
  switch (type) {
    case 'requestMade':
      return { ...plan, chat: value.chat, request: value.text, requester: value.requester };
    case 'runClaimed':
      return evolveRuns(plan, fact);
    case 'runEnded': {
      const failed = plan.live?.kind === RunKind.PLAN && value.outcome === RunOutcome.FAILED;
      return {
        ...evolveRuns(plan, fact),
        feedback: failed ? [...plan.feedback, value.summary] : plan.feedback,
      };
    }
    case 'requestClosed':
      return { ...plan, stage: value.stage };
    case 'planProposed': {
      const { title, summary, issues, orchestrator } = value;
      return { ...plan, stage: PlanStage.AWAITING_APPROVAL, title, summary, issues, orchestrator };
    }
    case 'planAccepted':
      return { ...plan, stage: PlanStage.UNDER_WAY, unrouted: true };
    case 'planCancelled':
      return { ...plan, cancelledBy: value.by, unrouted: true };
    case 'planRouted':
      return { ...plan, unrouted: false };
    case 'childObserved': {
      const stalled =
        plan.stalled && restingPlace(value) === restingPlace(plan.children[value.issue]);
      return { ...plan, children: { ...plan.children, [value.issue]: value }, stalled };
    }
    case 'childAdopted':
      return { ...plan, adopted: [...plan.adopted, value], stalled: false };
    case 'planStalled':
      return { ...plan, stalled: true };
    case 'planClosed':
      return { ...plan, stage: PlanStage.REPORTING, facts: value.facts };
    case 'reportWritten':
      return { ...plan, stage: PlanStage.REPORTED };
    default:
      return plan;
  }
}
