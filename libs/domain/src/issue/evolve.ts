import {
  Reason,
  RunKind,
  RunOutcome,
  type Change,
  type Fact,
  type IssueMoved,
  type Plain,
  type RunEnded,
} from '@cadre/contracts';
import { bareName, CADRE, isUser } from '../actors.js';
import { inTurn } from '../aggregate.js';
import { evolveDelegation } from '../delegation/delegation.js';
import { evolveGate } from '../gate/evolve-gate.js';
import { evolvePullRequest } from '../pull-request/evolve-pull-request.js';
import { evolveReview } from '../review/evolve-review.js';
import { evolveRuns } from '../runs/run-history.js';
import { clip, distinct } from '../text.js';
import { EMPTY_DRAFT, isFinished, isTerminal, waitsFor, type Issue } from './issue.js';

/** Makes one decision about an issue out of several rules. */
export const decideInTurn = inTurn(evolveIssue);

export function evolveIssue(issue: Issue, fact: Fact): Issue {
  const next = evolveWork(issue, fact);
  const review = evolveReview(issue.review, fact);
  const gate = evolveGate(issue, fact);
  const delegation = evolveDelegation(issue.delegation, fact);
  const pullRequest = evolvePullRequest(issue.pullRequest, fact);
  const isSame =
    review === next.review &&
    gate === next.gate &&
    delegation === next.delegation &&
    pullRequest === next.pullRequest;
  return isSame ? next : { ...next, review, gate, delegation, pullRequest };
}

function evolveWork(issue: Issue, fact: Fact): Issue {
  const { case: type, value } = fact;
  switch (type) {
    case 'issueFiled': {
      const { draft = EMPTY_DRAFT, reporter, requesters, chat, plan, parent, repository } = value;
      const { reverts, action, shares, serves, generation } = value;
      return {
        ...issue,
        draft,
        reporter,
        requesters,
        chat,
        plan,
        parent,
        repository,
        reverts,
        action,
        shares,
        serves,
        generation,
        blockers: draft.blockedBy,
      };
    }
    case 'issueMoved':
      return moved(issue, value);
    case 'issueAssigned':
      return {
        ...issue,
        assignee: value.assignee,
        attempts: 0,
        escalating: issue.escalating && value.assignee === issue.assignee,
      };
    case 'issuePrioritised':
      return { ...issue, draft: { ...issue.draft, priority: value.priority } };
    case 'childAdopted':
      return { ...issue, adopted: [...issue.adopted, value] };
    case 'riskAssessed':
      return { ...issue, risk: value.risk ?? issue.risk };
    case 'dependantLinked':
      return { ...issue, dependants: [...issue.dependants, value.issue] };
    case 'blockerCleared': {
      const others = (ids: readonly string[]): string[] => ids.filter((id) => id !== value.issue);
      const draft = value.dropped
        ? { ...issue.draft, blockedBy: others(issue.draft.blockedBy) }
        : issue.draft;
      return { ...issue, draft, blockers: others(issue.blockers) };
    }
    case 'leaseTaken':
      return { ...issue, lease: { ...issue.lease, stage: 'held' } };
    case 'runClaimed':
      return {
        ...evolveRuns(issue, fact),
        attempts: issue.attempts + (value.kind === RunKind.EXECUTE ? 1 : 0),
        escalated: issue.escalated || value.escalation,
      };
    case 'runEnded':
      return {
        ...evolveRuns(issue, fact),
        ...(issue.live?.kind === RunKind.EXECUTE && afterExecution(issue, value)),
      };
    case 'changeCaptured':
      return {
        ...withWork(issue, value.change),
        change: value.change,
        kept: undefined,
        feedback: [],
      };
    case 'workKept':
      return { ...withWork(issue, value.change), kept: value.change };
    case 'issueReturned':
      return {
        ...issue,
        attempts: 0,
        rounds: value.freshRounds ? 0 : issue.rounds + 1,
        handOffs: value.freshRounds ? 0 : issue.handOffs,
        feedback: told(issue, `From ${bareName(value.by)}: ${value.feedback}`),
      };
    case 'issueRetried': {
      const feedback = value.guidance ? told(issue, value.guidance) : issue.feedback;
      return {
        ...issue,
        attempts: 0,
        rounds: 0,
        handOffs: 0,
        escalating: false,
        escalated: false,
        feedback,
      };
    }
    case 'landingIntended':
      return { ...issue, intents: [...issue.intents, value.commit] };
    case 'issueLanded':
      return { ...issue, commit: value.commit };
    case 'commentAdded':
      return {
        ...issue,
        comments: [
          ...issue.comments,
          { author: value.author, text: value.text, at: issue.updatedAt },
        ],
      };
    case 'memberSummoned':
      return {
        ...issue,
        summons: value,
        handOffs: isUser(value.by) ? 0 : issue.handOffs + (value.by === CADRE ? 0 : 1),
      };
    case 'summonsSettled':
      return { ...issue, summons: undefined };
    default:
      return issue;
  }
}

function moved(issue: Issue, { status, waiting, note }: Plain<IssueMoved>): Issue {
  const { ticket, stage } = issue.lease;
  const keepsLease =
    stage === 'held' &&
    !isTerminal({ status }) &&
    !waiting?.needsPerson &&
    !waitsFor({ status, waiting }, Reason.NO_OWNER, Reason.DELEGATE);
  const lease: Issue['lease'] =
    waiting?.reason === Reason.LEASE
      ? { ticket: ticket + 1, stage: 'wanted' }
      : { ticket, stage: keepsLease ? 'held' : 'none' };
  return {
    ...issue,
    status,
    waiting,
    note,
    lease,
    intents: waiting?.reason === Reason.LANDING ? issue.intents : [],
    summons: isFinished({ status }) ? undefined : issue.summons,
  };
}

/** An attempt is charged at the claim, and given back unless the member's own runtime failed. */
function afterExecution(issue: Issue, { outcome, summary }: Plain<RunEnded>): Partial<Issue> {
  const refund = { attempts: issue.attempts - 1 };
  if (outcome === RunOutcome.DONE) return { ...refund, escalating: false };
  if (outcome !== RunOutcome.FAILED && outcome !== RunOutcome.BLOCKED) return refund;
  if (!issue.live?.localFirst)
    return { escalating: false, feedback: told(issue, `An attempt failed: ${summary}`) };
  return {
    ...refund,
    escalating: !issue.escalated,
    feedback: told(issue, `The local model tried first and did not finish: ${summary}`),
  };
}

function withWork(issue: Issue, change: Plain<Change> | undefined): Issue {
  return change?.author
    ? { ...issue, executors: distinct([...issue.executors, change.author]) }
    : issue;
}

function told({ feedback }: Issue, text: string): string[] {
  return [...feedback.slice(-9), clip(text, 64_000)];
}
