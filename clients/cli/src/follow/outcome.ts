import { type Issue, MessageKind, type Plan, PlanStage, Reason, Status } from '@cadre/contracts';
import type { Api } from '../api/api.js';
import { EXIT, type ExitStatus } from '../exit-status.js';
import { endedInQuestion, type Outcome } from '../views/plan.js';

const { REPLY, NOTICE, REPORT } = MessageKind;

/** The stages that end a request, and the kinds of message that say so. */
const CLOSING: Partial<Record<PlanStage, MessageKind[]>> = {
  [PlanStage.REPORTED]: [REPORT],
  [PlanStage.ANSWERED]: [REPLY],
  [PlanStage.FAILED]: [NOTICE],
  [PlanStage.REFUSED]: [NOTICE],
};

/** How a wait for the issue ends, or undefined while it moves by itself. */
export function issueExitStatus({ status, waiting }: Issue): ExitStatus | undefined {
  if (status === Status.DONE) return EXIT.ok;
  if (status === Status.BLOCKED || status === Status.CANCELLED) return EXIT.failed;
  return waiting?.needsPerson ? EXIT.waitsOnPerson : undefined;
}

export function outcomeExitStatus({ plan, closing }: Outcome): ExitStatus {
  if (!closing || endedInQuestion(plan)) return EXIT.waitsOnPerson;
  return plan.stage === PlanStage.ANSWERED || plan.status === Status.DONE ? EXIT.ok : EXIT.failed;
}

/** Where a request came to rest, or undefined while it moves by itself. */
export async function outcomeOf(api: Api, id: string): Promise<Outcome | undefined> {
  const plan = await api.plan(id);
  const kinds = CLOSING[plan.stage];
  if (kinds) {
    const { messages } = await api.chats.getChat({ id: plan.chat });
    const closing = messages.findLast((each) => each.plan === id && kinds.includes(each.kind));
    return closing && { plan, closing, waiting: [] };
  }
  if (plan.stage === PlanStage.AWAITING_APPROVAL) return { plan, waiting: [] };

  const paused = !plan.needsPerson && (await api.workspaces.getWorkspace({})).paused;
  if (!plan.needsPerson && !paused) return undefined;
  const issues = await Promise.all(plan.children.map((child) => api.issue(child)));
  const waiting = issues.filter((issue) => issue.waiting?.needsPerson);
  const isAtRest = paused ? !isBusy(plan, issues) : waiting.length > 0;
  return isAtRest ? { plan, waiting, paused } : undefined;
}

/** A pause lets live runs and landings finish. */
function isBusy(plan: Plan, issues: Issue[]): boolean {
  const isRunning = [plan, ...issues].some(({ runs }) => runs.some(({ outcome }) => !outcome));
  return isRunning || issues.some(({ waiting }) => waiting?.reason === Reason.LANDING);
}
