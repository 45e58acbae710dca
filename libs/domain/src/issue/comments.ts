import { Reason, Status, type Fact } from '@cadre/contracts';
import { asMember, bareName, isUser } from '../actors.js';
import { byteLength, enforceLimit } from '../limits.js';
import { findMentions } from '../mentions/index.js';
import { Refusal } from '../refusal.js';
import { addReviewer, continueReview, park } from '../review/review.js';
import { SUMMARY_CHARACTERS } from '../runs/run-history.js';
import { isLeadOrReviewer } from '../team/index.js';
import { clip } from '../text.js';
import { memberWithId, type Workspace } from '../workspace/workspace.js';
import { decideInTurn } from './evolve.js';
import { hasNoExecutor, isFinished, waitsFor, type Issue } from './issue.js';
import { block, enqueue, move, SETTLED } from './moves.js';

const MENTIONED_USERS = 50;

/** A mention makes a member the next to act, and a user's comment answers an open question. */
export function comment(issue: Issue, workspace: Workspace, author: string, text: string): Fact[] {
  if (text.trim() === '') throw new Refusal('invalid', 'a comment needs some text');
  enforceLimit('comment', byteLength(text));
  return decideInTurn(
    issue,
    post(issue, workspace, author, text),
    (next) => {
      if (!waitsFor(next, Reason.QUESTION) || !isUser(author)) return [];
      if (next.action) return [move(Status.DONE, `Its outcome, from ${bareName(author)}: ${text}`)];
      return next.status === Status.IN_REVIEW ? continueReview(next) : enqueue(next);
    },
    (next) => followSummons(next, workspace),
  );
}

/** What the member of the live run asked to post. */
export function commentFromRun(
  issue: Issue,
  workspace: Workspace,
  text: string | undefined,
): Fact[] {
  return issue.live && text?.trim()
    ? post(issue, workspace, asMember(issue.live.member), clip(text, SUMMARY_CHARACTERS))
    : [];
}

function post(issue: Issue, workspace: Workspace, author: string, text: string): Fact[] {
  const { members, users } = findMentions(text, workspace.config.members);
  const added: Fact = {
    case: 'commentAdded',
    value: { author, text, mentionedUsers: users.slice(0, MENTIONED_USERS) },
  };
  const others = members.filter((id) => asMember(id) !== author);
  const member = memberWithId(
    workspace,
    others.find((id) => id !== issue.assignee) ?? others[0] ?? '',
  );
  // A member never overrules the person who has already said who is next.
  const overrules = !isUser(author) && isUser(issue.summons?.by ?? '');
  if (!member || overrules || !canSummon(issue, member.id)) return [added];
  const takesOver =
    !isPastExecution(issue) && (member.id === issue.assignee || !isLeadOrReviewer(member));
  return [added, { case: 'memberSummoned', value: { member: member.id, by: author, takesOver } }];
}

function canSummon(issue: Issue, member: string): boolean {
  // In review a mention can only add a review, and nobody reviews their own work.
  const ownWork = issue.status === Status.IN_REVIEW && issue.executors.includes(member);
  return !ownWork && !isFinished(issue) && !issue.action && issue.intents.length === 0;
}

function isPastExecution(issue: Issue): boolean {
  const blockedOnItsWayIn =
    issue.status === Status.BLOCKED &&
    (issue.gate.required !== undefined || waitsFor(issue, Reason.REJECTED));
  return issue.status === Status.IN_REVIEW || blockedOnItsWayIn || hasNoExecutor(issue);
}

/** Acts on a summons once no run is live. One that is left standing is answered in a run of its own. */
export function followSummons(issue: Issue, workspace: Workspace): Fact[] {
  const { summons } = issue;
  if (!summons || issue.live) return [];
  if (issue.handOffs > workspace.config.maxRounds)
    return decideInTurn(issue, [SETTLED], stopHandOffs);
  if (issue.status === Status.IN_REVIEW)
    return decideInTurn(issue, [SETTLED], (next) => addReviewer(next, summons.member));
  if (!summons.takesOver) return [];

  const facts: Fact[] = [SETTLED, { case: 'issueAssigned', value: { assignee: summons.member } }];
  if (waitsFor(issue, Reason.BACKLOG, Reason.BLOCKER_FAILED)) return facts;
  if (issue.status === Status.BLOCKED && isUser(summons.by))
    facts.push({ case: 'issueRetried', value: { guidance: '' } });
  return decideInTurn(issue, facts, enqueue);
}

function stopHandOffs(issue: Issue): Fact[] {
  const why =
    'Members keep handing this issue back and forth, so a person must say what happens next.';
  if (issue.status === Status.IN_REVIEW) return park(issue, why);
  return issue.waiting?.needsPerson ? [] : block(issue, Reason.NEEDS_HELP, why);
}
