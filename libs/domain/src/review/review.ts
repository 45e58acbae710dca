import { Reason, Verdict, type Fact } from '@cadre/contracts';
import { bareName } from '../actors.js';
import { decideInTurn } from '../issue/evolve.js';
import { changedPaths, waitsFor, type Issue } from '../issue/issue.js';
import { enqueue, remark, wait } from '../issue/moves.js';
import { A_FIX } from '../issue/next-command.js';
import type { Workspace } from '../workspace/workspace.js';
import { reviewChain } from './chain.js';

export function reviewGiven(
  reviewer: string,
  verdict: Verdict,
  summary: string,
  advice = false,
): Fact {
  return { case: 'reviewGiven', value: { review: { reviewer, verdict, summary, advice } } };
}

export function beginReview(issue: Issue, { config }: Workspace): Fact[] {
  const chain = reviewChain(
    {
      executor: issue.assignee,
      executors: issue.executors,
      codeChanged: changedPaths(issue).length > 0,
    },
    config,
  );
  const nobody = chain.members.length === 0 && !chain.person;
  return decideInTurn(
    issue,
    [
      nobody
        ? reviewGiven('', Verdict.SKIPPED, 'At this autonomy nobody reviews it.')
        : { case: 'reviewRequested', value: chain },
    ],
    continueReview,
  );
}

/** Hands the change to whoever is next: a member, a person, and last the gate. */
export function continueReview(issue: Issue): Fact[] {
  const [next] = issue.review.chain;
  if (next !== undefined) {
    const moved = wait(issue, Reason.REVIEW, { on: [next] });
    return moved.length > 0
      ? [
          remark(
            `@${next}, please review ${issue.assignee ? `the work of ${issue.assignee}` : 'this revert'}.`,
          ),
          ...moved,
        ]
      : [];
  }
  if (!issue.review.person) return wait(issue, Reason.APPROVAL);
  const advised = issue.review.given.some(({ advice }) => advice);
  return park(
    issue,
    advised
      ? "The local model's review is only advice, so a person must review this."
      : 'A person must review this, since no member can settle it.',
  );
}

/** A mention adds a review at the end of the chain. It replaces no stage. */
export function addReviewer(issue: Issue, member: string): Fact[] {
  if (
    issue.executors.includes(member) ||
    issue.review.chain.includes(member) ||
    issue.intents.length > 0
  )
    return [];
  const added: Fact = { case: 'reviewRequested', value: { members: [member], person: false } };
  return decideInTurn(issue, [added], (next) =>
    waitsFor(next, Reason.QUESTION, Reason.DELEGATE) ? [] : continueReview(next),
  );
}

export function park(issue: Issue, why: string, on: readonly string[] = []): Fact[] {
  if (waitsFor(issue, Reason.HUMAN_REVIEW)) return [];
  return [remark(why), ...wait(issue, Reason.HUMAN_REVIEW, { on, detail: why })];
}

/** Sends the issue back to its executor as a round, or to a person once the rounds are used up. */
export function returnForFix(
  issue: Issue,
  { config }: Workspace,
  by: string,
  feedback: string,
): Fact[] {
  if (issue.reverts) return park(issue, `${bareName(by)} objects to this revert: ${feedback}`);
  if (issue.rounds >= config.maxRounds) {
    return park(
      issue,
      `It has gone back as often as max_rounds allows (${config.maxRounds}), so a person must review it. From ${bareName(by)}: ${feedback}`,
      waitsFor(issue, Reason.LANDING) ? [A_FIX] : [],
    );
  }
  return sendBack(issue, { by, feedback, freshRounds: false });
}

export function sendBack(
  issue: Issue,
  value: { by: string; feedback: string; freshRounds: boolean },
): Fact[] {
  return decideInTurn(
    issue,
    [
      { case: 'issueReturned', value },
      remark(`@${issue.assignee}, please fix this. From ${bareName(value.by)}: ${value.feedback}`),
    ],
    enqueue,
  );
}
