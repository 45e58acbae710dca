import {
  MessageKind,
  NoticeKind,
  PlanStage,
  type Fact,
  type Plain,
  type PlanProposed,
} from '@cadre/contracts';
import { asMember, CADRE } from '../actors.js';
import { reportsBeneath } from '../delegation/delegation.js';
import { newsAbout, type Message } from '../notify/notice.js';
import { childId, epicOf } from '../plan/plan-ids.js';
import type { Plan } from '../plan/plan.js';
import { diaryEntry } from './diary.js';

/** What the chat is told about a commit of a plan. */
export function planMessages(plan: Plan, facts: readonly Fact[]): Message[] {
  const subject = epicOf(plan) || (plan.issues.length > 0 ? childId(plan.id, 0) : '');
  const message = (kind: MessageKind, author: string, text: string, issue = subject): Message[] => [
    { chat: plan.chat, kind, author, text, issue, plan: plan.id, to: [] },
  ];
  const notice = (kind: NoticeKind, author: string, text: string, issue = subject): Message[] =>
    message(
      kind === NoticeKind.REPORT ? MessageKind.REPORT : MessageKind.NOTICE,
      author,
      text,
      issue,
    ).map((each) => ({ ...each, news: newsAbout(kind, plan.issues) }));
  const diary = ({ author, text }: { author: string; text: string }): Message[] => {
    const beneath = [
      ...reportsBeneath(plan),
      ...Object.values(plan.children).flatMap((child) => child.reports),
    ];
    return [
      diaryEntry({ author, issue: subject, plan: plan.id }, `${plan.title}\n${text}`, beneath),
    ];
  };
  return facts.flatMap(({ case: type, value }) => {
    switch (type) {
      case 'requestClosed':
        if (value.stage !== PlanStage.ANSWERED)
          return notice(NoticeKind.REQUEST_CLOSED, value.author, value.text, '');
        // An answer is a unit of work only where members worked for it.
        return [
          ...message(MessageKind.REPLY, value.author, value.text, ''),
          ...(plan.delegation.reports.length > 0 ? diary(value) : []),
        ];
      case 'planProposed': {
        const proposal = describe(plan.id, value);
        if (facts.some((fact) => fact.case === 'planAccepted'))
          return message(MessageKind.REPLY, asMember(value.orchestrator), proposal);
        return [
          ...message(MessageKind.REPLY, asMember(value.orchestrator), proposal, plan.id),
          ...notice(
            NoticeKind.APPROVAL,
            CADRE,
            `The plan ${plan.id} needs a person (plan_approval).\nNext: cadre plan accept ${plan.id}`,
            plan.id,
          ),
        ];
      }
      case 'planStalled':
        return value.text ? notice(NoticeKind.NEEDS_PERSON, CADRE, value.text) : [];
      case 'reportWritten':
        return [...notice(NoticeKind.REPORT, value.author, value.text), ...diary(value)];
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
