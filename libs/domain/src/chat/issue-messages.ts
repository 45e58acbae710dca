import {
  MessageKind,
  nameOf,
  NoticeKind,
  Reason,
  Status,
  type Fact,
  type IssueMoved,
  type Plain,
} from '@cadre/contracts';
import { asMember, bareName, CADRE } from '../actors.js';
import { reportsBeneath } from '../delegation/delegation.js';
import type { Issue } from '../issue/issue.js';
import { nextCommand } from '../issue/next-command.js';
import { newsAbout, type Message } from '../notify/notice.js';
import { clip, listed } from '../text.js';
import { diaryEntry } from './diary.js';

/** What people are told about a commit. `issue` may be newer than the commit, so the news comes from its facts. */
export function issueMessages(issue: Issue, facts: readonly Fact[]): Message[] {
  const name = `${issue.id} "${issue.draft.title}"`;
  const notice = (kind: NoticeKind, text: string, addressedTo: string[] = []): Message[] => [
    {
      chat: issue.chat,
      kind: MessageKind.NOTICE,
      author: CADRE,
      text,
      issue: issue.id,
      plan: issue.plan,
      // Approvers have the issue itself in their inbox.
      to: kind === NoticeKind.MENTION ? addressedTo : [],
      news: newsAbout(kind, [issue.draft], addressedTo),
    },
  ];
  const lastMove = facts.findLast((fact) => fact.case === 'issueMoved');
  return facts.flatMap((fact) => {
    const { case: type, value } = fact;
    switch (type) {
      case 'issueMoved': {
        const news = fact === lastMove ? newsOf(issue, value) : undefined;
        const isRoot = !issue.plan && !issue.parent;
        const about = {
          author: issue.assignee ? asMember(issue.assignee) : CADRE,
          issue: issue.id,
          plan: '',
        };
        const diary =
          isRoot && value.status === Status.DONE
            ? [diaryEntry(about, `${name}: ${value.note}`, reportsBeneath(issue))]
            : [];
        const approvers = value.waiting?.reason === Reason.APPROVAL ? value.waiting.on : [];
        const notices = news ? notice(kindOf(value), `${name} ${news}`, approvers) : [];
        // A backlog is often imported, and no chat would show a notice for each of its issues.
        return value.status === Status.BACKLOG && !issue.chat
          ? notices.map((each) => ({ onlyForSinks: true, ...each }))
          : [...notices, ...diary];
      }
      case 'issueReturned':
        return notice(
          NoticeKind.RETURNED,
          `${name} went back, and a fix is under way. From ${bareName(value.by)}: ${clip(value.feedback, 2_000)}`,
        );
      case 'approversReminded':
        return notice(
          NoticeKind.REMINDER,
          `${name} still needs the approval of ${listed(value.approvers)}.\nNext: cadre approve ${issue.id}`,
          value.approvers,
        );
      case 'commentAdded':
        if (value.mentionedUsers.length === 0) return [];
        return notice(
          NoticeKind.MENTION,
          `${bareName(value.author)} mentioned ${listed(value.mentionedUsers)} on ${name}: ${clip(value.text, 2_000)}`,
          value.mentionedUsers,
        );
      default:
        return [];
    }
  });
}

function kindOf({ status, waiting }: Plain<IssueMoved>): NoticeKind {
  if (status === Status.DONE) return NoticeKind.DONE;
  if (status === Status.CANCELLED) return NoticeKind.CANCELLED;
  if (status === Status.BLOCKED) return NoticeKind.BLOCKED;
  return waiting?.reason === Reason.APPROVAL ? NoticeKind.APPROVAL : NoticeKind.NEEDS_PERSON;
}

function newsOf(
  { id, parent, generation, action, reverts }: Issue,
  { status, waiting, note }: Plain<IssueMoved>,
): string | undefined {
  if (status === Status.DONE) return `is done. ${note}`.trim();
  if (status === Status.CANCELLED) return `is cancelled. ${note}`;
  // An epic lists its backlog in its own notice, once nothing else moves.
  if (!waiting?.needsPerson || (waiting.reason === Reason.BACKLOG && parent && generation === 0))
    return undefined;
  const what = status === Status.BLOCKED ? 'is blocked' : 'needs a person';
  const whom = waiting.reason === Reason.APPROVAL ? `It waits for ${listed(waiting.on)}. ` : '';
  return `${`${what} (${nameOf(Reason, waiting.reason)}). ${whom}${waiting.detail}`.trim()}\nNext: ${nextCommand(id, { status, waiting, action, reverts })}`;
}
