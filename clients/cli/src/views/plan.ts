import {
  type ChatMessage,
  type Issue,
  type IssueDraft,
  nameOf,
  type Plan,
  PlanSchema,
  PlanStage,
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
      section(
        'Issues',
        paragraphs(...plan.issues.map((draft, at) => draftText(draft, plan.children[at]))),
      ),
    ),
};

function draftText(draft: IssueDraft, id = draft.key): string {
  const particulars = fields({
    Source: draft.source,
    Assignee: draft.assignee,
    Writes: draft.writePaths.join(', '),
    Check: draft.check,
    'Blocked by': draft.blockedBy.join(', '),
  });
  return lines(bold(`${id}  ${draft.title}`), indent(lines(particulars, draft.body)));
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
    if (closing) return chatMessageText(closing);
    if (paused) return `${plan.id} waits while the workspace is paused. Next: cadre resume`;
    return paragraphs(...waiting.map((issue) => issueBrief.text(issue))) || planView.text(plan);
  },
};
