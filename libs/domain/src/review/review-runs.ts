import { Reason, RunKind, RunOutcome, Status, Verdict, type Fact } from '@cadre/contracts';
import { asMember, bareName, CADRE } from '../actors.js';
import { hasReportsToSee, sleeps } from '../delegation/delegation.js';
import { briefsOfIssue, delegate, hasDelegatedTooOften } from '../delegation/issue-delegation.js';
import { unlessAimless, type Delegated } from '../delegation/send-briefs.js';
import { memberDecision } from '../gate/decisions.js';
import { commentFromRun, followSummons } from '../issue/comments.js';
import { decideInTurn } from '../issue/evolve.js';
import { originOf, waitsFor, type Issue } from '../issue/issue.js';
import { remark, SETTLED, wait } from '../issue/moves.js';
import { givesOnlyAdvice, runtimeFor } from '../runs/choose-runtime.js';
import {
  claim,
  endRun,
  mayRestartFree,
  outcomeOfSetback,
  SUMMARY_CHARACTERS,
  type Claim,
} from '../runs/run-history.js';
import type { RunResult } from '../runs/run-result.js';
import { clip } from '../text.js';
import { memberWithId, sourceNamed, type Workspace } from '../workspace/workspace.js';
import { continueReview, park, returnForFix, reviewGiven } from './review.js';

export type Judgement =
  | {
      readonly kind: 'judged';
      readonly verdict: Verdict.APPROVE | Verdict.REQUEST_CHANGES | undefined;
      readonly summary: string;
    }
  | { readonly kind: 'question'; readonly question: string }
  | Delegated;

/** A stage of the chain, a decision at the gate, or an answer to a mention outside review. */
export type ReviewPurpose = 'review' | 'approval' | 'answer';

export function reviewPurpose(issue: Issue): ReviewPurpose {
  if (waitsFor(issue, Reason.REVIEW)) return 'review';
  return waitsFor(issue, Reason.APPROVAL) ? 'approval' : 'answer';
}

/** The member whose review run is due. */
export function nextReviewer(issue: Issue): string | undefined {
  if (issue.live) return undefined;
  if (reviewPurpose(issue) === 'answer') return issue.summons?.member;
  const [next] = issue.waiting?.needsPerson ? [] : (issue.waiting?.on ?? []);
  return next && bareName(next);
}

export function claimReview(issue: Issue, workspace: Workspace, worker: string): Fact[] {
  const id = nextReviewer(issue);
  if (id === undefined || workspace.paused) return [];
  const taken = issue.summons ? [SETTLED] : [];
  const member = memberWithId(workspace, id);
  const source = sourceNamed(workspace, issue.draft.source);
  if (!member || !source)
    return [
      ...taken,
      ...giveUpOn(issue, id, `${member ? issue.draft.source : id} is no longer in the config`),
    ];
  return [
    ...taken,
    claim(issue, originOf(issue), {
      kind: RunKind.REVIEW,
      member: id,
      runtime: runtimeFor(workspace, member, [source]),
      worker,
      configVersion: workspace.configVersion,
    }),
  ];
}

export function finishReview(
  issue: Issue,
  workspace: Workspace,
  result: RunResult<Judgement>,
): Fact[] {
  const { live } = issue;
  if (live?.id !== result.run) return [];
  const ending: RunResult<Judgement>['ending'] =
    result.ending.kind === 'judged' && hasReportsToSee(issue.delegation, live.member)
      ? { kind: 'delegated', asks: [], archived: false, summary: result.ending.summary }
      : unlessAimless(result.ending, issue.delegation, live.member);
  const answer = reviewPurpose(issue) === 'answer';
  const [outcome, summary] = outcomeOf(ending);
  const said =
    answer && (ending.kind === 'judged' || ending.kind === 'question')
      ? [summary, result.comment ?? ''].join('\n\n').trim()
      : result.comment;
  return decideInTurn(
    issue,
    commentFromRun(issue, workspace, said),
    endRun(issue, outcome, summary, result.record),
    (next) => {
      if (ending.kind === 'interrupted' && mayRestartFree(issue))
        return answer ? summonAgain(next, live) : [];
      if (ending.kind === 'delegated')
        return answer
          ? delegateAside(next, workspace, live, ending)
          : delegate(next, workspace, live, { ...ending, work: issue.change });
      if (ending.kind === 'over_budget') return giveUpOn(next, live.member, ending.cause);
      if (answer) return 'cause' in ending ? giveUpOn(next, live.member, ending.cause) : [];
      if (ending.kind === 'question') {
        return [
          remark(summary, asMember(live.member)),
          ...wait(next, Reason.QUESTION, { status: Status.IN_REVIEW, detail: summary }),
        ];
      }
      if (ending.kind === 'judged' && ending.verdict)
        return judged(next, workspace, live, ending.verdict, summary);
      return silent(
        next,
        live.member,
        ending.kind === 'judged' ? 'its report holds no verdict' : summary,
      );
    },
    (next) => followSummons(next, workspace),
  );
}

function outcomeOf(ending: RunResult<Judgement>['ending']): [RunOutcome, string] {
  switch (ending.kind) {
    case 'judged':
      return [RunOutcome.DONE, clip(ending.summary, SUMMARY_CHARACTERS)];
    case 'question':
      return [RunOutcome.QUESTION, clip(ending.question, SUMMARY_CHARACTERS)];
    case 'delegated':
      return [RunOutcome.DELEGATED, ending.summary];
    case 'failed':
    case 'over_budget':
      return [outcomeOfSetback(ending), ending.cause];
    case 'interrupted':
      return [RunOutcome.INTERRUPTED, ending.cause];
  }
}

function judged(
  issue: Issue,
  workspace: Workspace,
  { member, runtime }: Claim,
  verdict: Verdict,
  summary: string,
): Fact[] {
  const advice = givesOnlyAdvice(workspace, runtime);
  const given = reviewGiven(asMember(member), verdict, summary, advice);
  if (reviewPurpose(issue) === 'approval') {
    return advice
      ? [given, ...giveUpOn(issue, member, "a local model's verdict is only advice")]
      : memberDecision(issue, member, verdict, summary);
  }
  if (advice)
    return decideInTurn(
      issue,
      [given, { case: 'reviewRequested', value: { members: [], person: true } }],
      continueReview,
    );
  return decideInTurn(issue, [given], (next) =>
    verdict === Verdict.APPROVE
      ? continueReview(next)
      : returnForFix(next, workspace, asMember(member), summary),
  );
}

/** Silence never approves: one reminder, and then a person takes over. */
function silent(issue: Issue, member: string, cause: string): Fact[] {
  if (issue.review.reminded) return giveUpOn(issue, member, cause);
  return [
    { case: 'reviewerReminded', value: { member } },
    remark(
      `@${member}, your review ended with no verdict (${clip(cause, 500)}). Please approve or request changes.`,
    ),
  ];
}

function giveUpOn(issue: Issue, member: string, cause: string): Fact[] {
  const why = `${member} could not settle this: ${clip(cause, 2_000)}`;
  switch (reviewPurpose(issue)) {
    case 'answer':
      return [remark(why)];
    case 'approval':
      return [
        { case: 'approverAbstained', value: { member } },
        remark(`${why}. An admin decides in its place.`),
        ...wait(issue, Reason.APPROVAL),
      ];
    case 'review':
      return decideInTurn(issue, [reviewGiven(asMember(member), Verdict.SKIPPED, why)], (next) =>
        park(next, `${why}. A person must review it.`),
      );
  }
}

/** An answer is no part of the issue's own course, so the issue does not wait for its delegates. */
function delegateAside(
  issue: Issue,
  workspace: Workspace,
  run: Claim,
  delegated: Delegated,
): Fact[] {
  if (hasDelegatedTooOften(issue, delegated))
    return giveUpOn(issue, run.member, 'it has delegated too often');
  return decideInTurn(issue, briefsOfIssue(issue, workspace, run, delegated), (next) =>
    sleeps(next.delegation, run.member) ? [] : summonAgain(next, run),
  );
}

/** An interrupted answer is still owed, unless somebody else has been summoned since. */
function summonAgain(issue: Issue, { member }: Claim): Fact[] {
  return issue.summons
    ? []
    : [{ case: 'memberSummoned', value: { member, by: CADRE, takesOver: false } }];
}
