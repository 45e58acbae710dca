import { PlanStage, type Fact } from '@cadre/contracts';
import { isAccepted } from '../plan/plan-ids.js';
import type { Plan } from '../plan/plan.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Filing } from './filing.js';
import type { Issue } from './issue.js';

export function adopt({ adopted }: Pick<Issue, 'adopted'>, issue: string, title: string): Fact[] {
  return adopted.some((child) => child.issue === issue)
    ? []
    : [{ case: 'childAdopted', value: { issue, title } }];
}

/**
 * Delegating is no way round a person's word on a plan. While it awaits approval, and once it is
 * refused or cancelled, the issues that its members file wait in the backlog.
 */
export function heldForPlan(filing: Filing, plan: Plan | undefined, { config }: Workspace): Filing {
  if (!plan || filing.shares) return filing;
  const calledOff = plan.cancelledBy !== '' || plan.stage === PlanStage.REFUSED;
  const held = calledOff || (config.planApproval && !isAccepted(plan));
  return held ? { ...filing, draft: { ...filing.draft, backlog: true } } : filing;
}
