import { MessageKind, PlanStage, type Fact, type Plain, type PlanProposed } from '@cadre/contracts';
import { asMember, CADRE } from '../actors.js';
import { childId, epicOf } from '../plan/plan-ids.js';
import type { Plan } from '../plan/plan.js';
import type { Message } from './issue-messages.js';

/** What the chat is told about a commit of a plan. */
export function planMessages(
  plan: Pick<Plan, 'id' | 'chat' | 'issues'>,
  facts: readonly Fact[],
): Message[] {
  const subject = epicOf(plan) || (plan.issues.length > 0 ? childId(plan.id, 0) : '');
  const message = (kind: MessageKind, author: string, text: string, issue = subject): Message[] => [
    { chat: plan.chat, kind, author, text, issue, plan: plan.id, to: [] },
  ];
  return facts.flatMap(({ case: type, value }) => {
    switch (type) {
      case 'requestClosed':
        return message(
          value.stage === PlanStage.ANSWERED ? MessageKind.REPLY : MessageKind.NOTICE,
          value.author,
          value.text,
          '',
        );
      case 'planProposed': {
        const proposal = describe(plan.id, value);
        if (facts.some((fact) => fact.case === 'planAccepted'))
          return message(MessageKind.REPLY, asMember(value.orchestrator), proposal);
        return [
          ...message(MessageKind.REPLY, asMember(value.orchestrator), proposal, plan.id),
          ...message(
            MessageKind.NOTICE,
            CADRE,
            `The plan ${plan.id} needs a person (plan_approval).\nNext: cadre plan accept ${plan.id}`,
            plan.id,
          ),
        ];
      }
      case 'planStalled':
        return value.text ? message(MessageKind.NOTICE, CADRE, value.text) : [];
      case 'reportWritten':
        return message(MessageKind.REPORT, value.author, value.text);
      default:
        return [];
    }
  });
}

function describe(plan: string, { summary, issues }: Plain<PlanProposed>): string {
  const lines = issues.map(
    ({ title, source }, index) => `- ${childId(plan, index)} ${title} (${source})`,
  );
  return [summary, ...lines].join('\n').trim();
}
