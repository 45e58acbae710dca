import { PlanStage, type Fact } from '@cadre/contracts';
import type { Plan } from '../plan/plan.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Filing } from './filing.js';
import type { Issue } from './issue.js';

export function adopt({ adopted }: Pick<Issue, 'adopted'>, issue: string, title: string): Fact[] {
  return adopted.some((child) => child.issue === issue)
    ? []
    : [{ case: 'childAdopted', value: { issue, title } }];
}

/** Delegating is no way round plan approval: until the plan is accepted, its members' issues wait in the backlog. */
export function heldForPlan(filing: Filing, plan: Plan | undefined, { config }: Workspace): Filing {
  const unaccepted =
    plan &&
    config.planApproval &&
    ![PlanStage.UNDER_WAY, PlanStage.REPORTING, PlanStage.REPORTED].includes(plan.stage);
  return unaccepted ? { ...filing, draft: { ...filing.draft, backlog: true } } : filing;
}
