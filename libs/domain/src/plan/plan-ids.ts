import { PlanStage } from '@cadre/contracts';
import type { Plan } from './plan.js';

export const PLAN_PREFIX = 'e';
export const ISSUE_PREFIX = 'i';

export function isPlanId(id: string): boolean {
  return id.startsWith(`${PLAN_PREFIX}-`);
}

/** Derived from the plan's own id, so that filing a plan twice files nothing new. */
export function childId(plan: string, index: number): string {
  return `${ISSUE_PREFIX}${plan.slice(PLAN_PREFIX.length)}-${index + 1}`;
}

/** None until the plan is accepted. */
export function childIds({ id, stage, issues, adopted }: Plan): string[] {
  const accepted =
    stage === PlanStage.UNDER_WAY || stage === PlanStage.REPORTING || stage === PlanStage.REPORTED;
  return accepted
    ? [...issues.map((_, index) => childId(id, index)), ...adopted.map(({ issue }) => issue)]
    : [];
}

/** A plan of one issue has no epic. */
export function epicOf({ id, issues, adopted }: Plan): string {
  return issues.length > 1 || (issues.length === 0 && adopted.length > 0) ? id : '';
}
