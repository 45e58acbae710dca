import {
  type Commit,
  type Event,
  nameOf,
  Reason,
  RunKind,
  RunOutcome,
  Status,
  Verdict,
} from '@cadre/contracts';
import { bareName, clip, distinct, oneLine } from '@cadre/domain';
import { capitalised, count, labelOf, short } from '../ui/format.js';

/** A commit in a line or three. Its bookkeeping is named only when it holds nothing else. */
export function sentencesOf({ events }: Commit): string[] {
  const telling = events.map(sentenceOf).filter(Boolean);
  if (telling.length > 0) return telling.slice(0, 3);
  const names = events.map(({ kind }) => kind.case?.replace(/[A-Z]/g, ' $&').toLowerCase());
  return [capitalised(distinct(names).join(', '))];
}

function sentenceOf({ kind: { case: name, value } }: Event): string {
  switch (name) {
    case 'requestMade':
      return quoting(`${value.requester} asked`, value.text);
    case 'planProposed':
      return quoting(`Planned as ${count(value.issues.length, 'issue')}`, value.title);
    case 'issueFiled':
      return quoting('Filed', value.draft?.title);
    case 'issueAssigned':
      return `Assigned to ${value.assignee}`;
    case 'issueMoved':
      return `${labelOf(Status, value.status)}${value.waiting ? ` (${labelOf(Reason, value.waiting.reason).toLowerCase()})` : ''}`;
    case 'runClaimed':
      return `${value.member} began to ${nameOf(RunKind, value.kind)} on ${value.runtime}`;
    case 'runEnded':
      return value.outcome === RunOutcome.DONE
        ? ''
        : quoting(`Run ended ${nameOf(RunOutcome, value.outcome)}`, value.summary);
    case 'changeCaptured':
      return `Change ${short(value.change?.digest ?? '')}, in ${count(value.change?.files.length ?? 0, 'file')}`;
    case 'reviewGiven':
      return quoting(
        `Review by ${bareName(value.review?.reviewer || 'nobody')}`,
        labelOf(Verdict, value.review?.verdict ?? 0).toLowerCase(),
      );
    case 'decisionMade': {
      const { by = '', verdict, digest = '', reason } = value.decision ?? {};
      const verb = verdict === Verdict.APPROVE ? 'approved' : 'rejected';
      return quoting(`${bareName(by)} ${verb} ${short(digest)}`, reason);
    }
    case 'issueReturned':
      return quoting(`Sent back by ${bareName(value.by)}`, value.feedback);
    case 'issueRetried':
      return quoting('Retried', value.guidance);
    case 'approverRemoved':
      return `Approver ${value.approver} removed`;
    case 'issueLanded':
      return `Landed as ${short(value.commit)}`;
    case 'commentAdded':
      return value.author === 'cadre'
        ? ''
        : quoting(`${bareName(value.author)} commented`, value.text);
    case 'messagePosted':
      return quoting('Posted', value.text);
    case 'workspacePaused':
      return value.paused ? 'Paused' : 'Resumed';
    case 'tokenCreated':
      return `Token made for ${value.user}`;
    default:
      return '';
  }
}

function quoting(sentence: string, words = ''): string {
  return words ? `${sentence}: ${oneLine(clip(words, 200))}` : sentence;
}
