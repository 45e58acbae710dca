import {
  type ChatMessage,
  type Issue,
  type IssueDraft,
  nameOf,
  type Plan,
  PlanSchema,
  PlanStage,
  RunOutcome,
} from '@cadre/contracts';
import { excerpt, fields, indent, lines, paragraphs, section } from '../terminal/layout.js';
import { bold } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { chatMessageText } from './chat.js';
import { issueBrief, issueJson } from './issue.js';
import { messageJson } from './message-json.js';

export const planView: View<Plan> = {
  json: (plan) => messageJson(PlanSchema, plan),
  text: (plan) =>
    paragraphs(
      lines(
        bold(`${plan.id}  ${excerpt(plan.title || plan.request, 100)}`),
        fields({
          Stage: nameOf(PlanStage, plan.stage),
          Next: plan.stage === PlanStage.AWAITING_APPROVAL && `cadre plan accept ${plan.id}`,
          Chat: plan.chat,
        }),
      ),
      section('Request', plan.request),
      section('Summary', plan.summary),
      section('Issues', paragraphs(...plan.issues.map((draft) => draftText(draft, plan)))),
    ),
};

function draftText(draft: IssueDraft, { issues, children }: Plan): string {
  // An issue has only its key until the plan is accepted.
  const idOf = (key: string): string =>
    children[issues.findIndex((each) => each.key === key)] ?? key;
  const particulars = fields({
    Source: draft.source,
    Assignee: draft.assignee,
    Writes: draft.writePaths.join(', '),
    Check: draft.check,
    'Blocked by': draft.blockedBy.map(idOf).join(', '),
  });
  return lines(bold(`${idOf(draft.key)}  ${draft.title}`), indent(lines(particulars, draft.body)));
}

/** Where a request came to rest. */
export interface Outcome {
  plan: Plan;
  /** The report, or the reply that closed it. Absent while it waits on a person. */
  closing?: ChatMessage;
  /** Its issues that only a person can move. */
  waiting: Issue[];
  paused?: boolean;
}

/** The orchestrator closed the request with a question, and the answer is the next one in its chat. */
export function endedInQuestion({ stage, runs }: Plan): boolean {
  return stage === PlanStage.ANSWERED && runs.at(-1)?.outcome === RunOutcome.QUESTION;
}

export const outcomeView: View<Outcome> = {
  json: ({ plan, closing, waiting }) => {
    const { stage, status } = messageJson(PlanSchema, plan);
    return {
      chat: plan.chat,
      plan: plan.id,
      stage,
      status,
      issues: plan.children,
      report: closing?.text ?? null,
      waiting: waiting.map(issueJson),
    };
  },
  text: ({ plan, closing, waiting, paused }) => {
    if (closing) {
      const next = endedInQuestion(plan) && `Next: cadre ask "ANSWER" --chat ${plan.chat}`;
      return paragraphs(chatMessageText(closing), next);
    }
    if (paused) return `${plan.id} waits while the workspace is paused. Next: cadre resume`;
    return paragraphs(...waiting.map((issue) => issueBrief.text(issue))) || planView.text(plan);
  },
};
