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

export function isAccepted({ stage }: Plan): boolean {
  return [PlanStage.UNDER_WAY, PlanStage.REPORTING, PlanStage.REPORTED].includes(stage);
}

/** None until the plan is accepted. */
export function childIds(plan: Plan): string[] {
  const { id, issues, adopted } = plan;
  return isAccepted(plan)
    ? [...issues.map((_, index) => childId(id, index)), ...adopted.map(({ issue }) => issue)]
    : [];
}

/** A plan of one issue has no epic. */
export function epicOf({ id, issues, adopted }: Plan): string {
  return issues.length > 1 || (issues.length === 0 && adopted.length > 0) ? id : '';
}
