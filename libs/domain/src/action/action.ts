import {
  Reason,
  Status,
  Verdict,
  type Action,
  type Change,
  type Fact,
  type Plain,
} from '@cadre/contracts';
import { bareName } from '../actors.js';
import { decideInTurn } from '../issue/evolve.js';
import { recordFiling, type Filing } from '../issue/filing.js';
import type { Issue } from '../issue/issue.js';
import { block, move, wait } from '../issue/moves.js';
import { awaitsLanding } from '../landing/landing.js';
import { continueReview, reviewGiven } from '../review/review.js';
import { listed } from '../text.js';
import type { Workspace } from '../workspace/workspace.js';

export type ActionResult =
  | { readonly kind: 'succeeded' | 'failed'; readonly text: string }
  /** It began, and nobody saw it end. */
  | { readonly kind: 'unknown'; readonly text: string };

/** What its approvers see, and so what their digest covers. */
function describeAction({ name, source, command, secrets, network }: Plain<Action>): string {
  return `Run the action ${name} on the landed tip of ${source}:\n$ ${command}\nSecrets: ${listed(secrets, Infinity) || 'none'}. Hosts: ${listed(network, Infinity) || 'none'}.`;
}

function actionNamed({ config }: Workspace, name: string): Plain<Action> | undefined {
  return config.actions.find((action) => action.name === name);
}

/** The action as it was approved. Undefined once the config says otherwise. */
export function approvedAction(issue: Issue, workspace: Workspace): Plain<Action> | undefined {
  const action = actionNamed(workspace, issue.action);
  return action && describeAction(action) === issue.change?.summary ? action : undefined;
}

/** It needs no agent and no review: it goes straight to the gate. */
export function fileAction(
  issue: Issue,
  filing: Filing,
  workspace: Workspace,
  hash: (text: string) => string,
): Fact[] {
  if (issue.version > 0) return [];
  const action = actionNamed(workspace, filing.action);
  const summary = action
    ? describeAction(action)
    : `The action ${filing.action} is no longer in the config.`;
  const digest = hash(`${issue.id}\n${summary}`);
  const change: Plain<Change> = {
    digest,
    fingerprint: digest,
    summary,
    author: bareName(filing.reporter),
    branch: '',
    base: '',
    tree: '',
    files: [],
    bundleBlob: '',
    diffBlob: '',
    model: '',
  };
  return decideInTurn(
    issue,
    recordFiling(issue, filing, workspace),
    askApprovers(change),
    continueReview,
  );
}

/** Voids the approvals so far, so that each run of an action has its own. */
export function askApprovers(change: Plain<Change> | undefined): Fact[] {
  return [
    { case: 'changeCaptured', value: { change } },
    reviewGiven('', Verdict.SKIPPED, 'An action is not reviewed.'),
  ];
}

/** Recorded before the command starts, and only once: an action is never retried by itself. */
export function intendAction(issue: Issue, tip: string): Fact[] {
  return awaitsLanding(issue) && issue.intents.length === 0
    ? [{ case: 'landingIntended', value: { oldTip: tip, newTip: tip, commit: tip } }]
    : [];
}

export function finishAction(issue: Issue, { kind, text }: ActionResult): Fact[] {
  if (!awaitsLanding(issue)) return [];
  switch (kind) {
    case 'succeeded':
      return [move(Status.DONE, text)];
    case 'failed':
      return block(issue, Reason.NEEDS_HELP, text);
    case 'unknown':
      return wait(issue, Reason.QUESTION, {
        status: Status.IN_REVIEW,
        detail: `${text} Find out what it did, and say so in a comment.`,
      });
  }
}
