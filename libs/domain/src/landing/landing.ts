import {
  Reason,
  Status,
  Verdict,
  type Change,
  type Fact,
  type LandingIntended,
  type Plain,
} from '@cadre/contracts';
import type { Caller } from '../access/token.js';
import { asUser, CADRE } from '../actors.js';
import { gateDecision } from '../gate/decisions.js';
import { decideInTurn } from '../issue/evolve.js';
import { BY_A_PERSON, reassessRisk, recordFiling } from '../issue/filing.js';
import { EMPTY_DRAFT, waitsFor, type Issue } from '../issue/issue.js';
import { block, dropAnswers, move, wait } from '../issue/moves.js';
import { continueReview, returnForFix, reviewGiven } from '../review/review.js';
import { clip } from '../text.js';
import type { Workspace } from '../workspace/workspace.js';
import { commitMessage } from './commit-message.js';

export type Landing =
  | { readonly kind: 'landed'; readonly commit: string }
  /** The tip already holds everything that the change would add. */
  | { readonly kind: 'already_there'; readonly commit: string }
  /** A conflict or a failing check: the executor's to fix. */
  | { readonly kind: 'unfit'; readonly cause: string }
  | { readonly kind: 'source_broken'; readonly cause: string }
  | { readonly kind: 'refused'; readonly cause: string }
  /** It may have been pushed, and the source cannot say just now. */
  | { readonly kind: 'unconfirmed'; readonly cause: string };

/** Whether exactly this change is what passed review and the gate. */
export function awaitsLanding(issue: Issue, digest = issue.change?.digest): boolean {
  return waitsFor(issue, Reason.LANDING) && issue.change?.digest === digest;
}

/** `built` is the issue as it was when its commit was made, whose message must still be true. */
export function intendLanding(issue: Issue, built: Issue, intent: Plain<LandingIntended>): Fact[] {
  const unchanged =
    awaitsLanding(issue, built.change?.digest) && commitMessage(issue) === commitMessage(built);
  return unchanged && !issue.intents.includes(intent.commit)
    ? [{ case: 'landingIntended', value: intent }]
    : [];
}

export function finishLanding(
  issue: Issue,
  workspace: Workspace,
  digest: string,
  landing: Landing,
): Fact[] {
  if (!awaitsLanding(issue, digest)) return [];
  switch (landing.kind) {
    case 'landed':
      return [
        { case: 'issueLanded', value: { commit: landing.commit } },
        move(Status.DONE, issue.change?.summary),
      ];
    case 'already_there':
      return [
        move(
          Status.DONE,
          `${issue.change?.summary ?? ''}\nNo commit was needed: ${landing.commit.slice(0, 10)} already holds this change.`.trim(),
        ),
      ];
    case 'unfit':
      // A revert has no executor to return to.
      return issue.reverts
        ? block(issue, Reason.LANDING_REFUSED, landing.cause)
        : returnForFix(issue, workspace, CADRE, landing.cause);
    case 'source_broken':
      return block(issue, Reason.SOURCE_BROKEN, landing.cause);
    case 'refused':
      return block(issue, Reason.LANDING_REFUSED, landing.cause);
    case 'unconfirmed':
      // Said once, since each commit sets the integrator going again.
      return issue.waiting?.detail ? [] : wait(issue, Reason.LANDING, { detail: landing.cause });
  }
}

export function revertIdOf(issue: string): string {
  return `${issue}-undo`;
}

/** A revert needs no agent and no review. It passes the gate, where the undo is its user's approval. */
export function fileRevert(
  revert: Issue,
  landed: Issue,
  change: Plain<Change>,
  workspace: Workspace,
  caller: Caller,
): Fact[] {
  const draft = {
    ...EMPTY_DRAFT,
    title: clip(`Revert "${landed.draft.title}"`, 500),
    body: change.summary,
    source: landed.draft.source,
    approvers: landed.draft.approvers,
  };
  const filing = {
    ...BY_A_PERSON,
    draft,
    reporter: asUser(caller.user),
    requesters: [],
    chat: landed.chat,
    reverts: landed.id,
  };
  return decideInTurn(
    revert,
    revert.version === 0
      ? recordFiling(revert, filing, workspace)
      : dropAnswers(revert, 'The undo was made afresh.'),
    [
      { case: 'changeCaptured', value: { change } },
      reviewGiven('', Verdict.SKIPPED, 'A revert is not reviewed.'),
    ],
    (next) => reassessRisk(next, workspace),
    (next) =>
      gateDecision(next, workspace, caller, {
        verdict: Verdict.APPROVE,
        digest: change.digest,
        reason: '',
      }),
    continueReview,
  );
}
