import { type Issue, MessageKind, PlanStage, Status } from '@cadre/contracts';
import type { Api } from '../api/api.js';
import { EXIT, type ExitStatus } from '../exit-status.js';
import type { Outcome } from '../views/plan.js';

const CLOSED = [PlanStage.REPORTED, PlanStage.ANSWERED, PlanStage.FAILED, PlanStage.REFUSED];

/** How a wait for the issue ends, or undefined while it moves by itself. */
export function issueExitStatus({ status, waiting }: Issue): ExitStatus | undefined {
  if (status === Status.DONE) return EXIT.ok;
  if (status === Status.BLOCKED || status === Status.CANCELLED) return EXIT.failed;
  return waiting?.needsPerson ? EXIT.waitsOnPerson : undefined;
}

export function outcomeExitStatus({ plan, closing }: Outcome): ExitStatus {
  if (!closing) return EXIT.waitsOnPerson;
  return plan.stage === PlanStage.ANSWERED || plan.status === Status.DONE ? EXIT.ok : EXIT.failed;
}

/** Where a request came to rest, or undefined while it moves by itself. */
export async function outcomeOf(api: Api, id: string): Promise<Outcome | undefined> {
  const plan = await api.plan(id);
  if (CLOSED.includes(plan.stage)) {
    const { messages } = await api.chats.getChat({ id: plan.chat });
    const last =
      plan.stage === PlanStage.REPORTED
        ? [MessageKind.REPORT]
        : [MessageKind.REPLY, MessageKind.NOTICE];
    const closing = messages.findLast(
      (message) => message.plan === id && last.includes(message.kind),
    );
    return closing && { plan, closing, waiting: [] };
  }
  if (!plan.needsPerson) return undefined;
  if (plan.stage === PlanStage.AWAITING_APPROVAL) return { plan, waiting: [] };

  // A plan learns of its issues' moves a moment after they happen, so they have the last word.
  const issues = await Promise.all(plan.children.map((child) => api.issue(child)));
  const open = issues.filter(
    (issue) => issue.status !== Status.DONE && issue.status !== Status.CANCELLED,
  );
  const isStalled = open.some((issue) => issueExitStatus(issue) === EXIT.waitsOnPerson);
  return isStalled
    ? { plan, waiting: open.filter((issue) => issue.waiting?.needsPerson) }
    : undefined;
}
