import { nameOf, PlanStage, RunOutcome, type Fact } from '@cadre/contracts';
import { asMember, asUser, bareName } from '../actors.js';
import type { Chat } from '../chat/chat.js';
import { BY_A_PERSON, type Filing } from '../issue/filing.js';
import type { Draft } from '../issue/issue.js';
import { byteLength, enforceLimit } from '../limits.js';
import { Refusal } from '../refusal.js';
import { endRun } from '../runs/run-history.js';
import type { Workspace } from '../workspace/workspace.js';
import { childId, epicOf } from './plan-ids.js';
import type { Plan } from './plan.js';
import { filingOrder, settlePlan } from './validation.js';

export const ACCEPTED: Fact = { case: 'planAccepted', value: {} };

export function enforceRequest(text: string): void {
  if (text.trim() === '') throw new Refusal('invalid', 'a request needs some text');
  enforceLimit('message', byteLength(text));
}

export function makeRequest(chat: Chat, requester: string, text: string): Fact[] {
  if (chat.archived)
    throw new Refusal(
      'wrong_state',
      `the chat ${chat.id} is archived: leave out --chat to begin a new one`,
    );
  return [{ case: 'requestMade', value: { chat: chat.id, text, requester } }];
}

export function acceptPlan(plan: Plan, workspace: Workspace, edited: readonly Draft[]): Fact[] {
  requireStage(plan, 'it does not wait for approval', PlanStage.AWAITING_APPROVAL);
  if (edited.length === 0) return [ACCEPTED];
  const { title, orchestrator } = plan;
  return [
    {
      case: 'planProposed',
      value: {
        title,
        summary: 'The plan was edited.',
        issues: settlePlan(edited, workspace),
        orchestrator,
      },
    },
    ACCEPTED,
  ];
}

export function refusePlan(plan: Plan, user: string, reason: string): Fact[] {
  enforceLimit('comment', byteLength(reason));
  requireStage(
    plan,
    'it is too late to refuse it',
    PlanStage.PLANNING,
    PlanStage.AWAITING_APPROVAL,
  );
  const text = `The plan was refused by ${user}${reason ? `: ${reason}` : '.'}`;
  return [
    ...endRun(plan, RunOutcome.CANCELLED, text),
    close(PlanStage.REFUSED, asUser(user), text),
  ];
}

/** The router then cancels its issues. Before there are any, cancelling is refusing. */
export function cancelPlan(plan: Plan, by: string, reason: string): Fact[] {
  if (plan.stage === PlanStage.PLANNING || plan.stage === PlanStage.AWAITING_APPROVAL)
    return refusePlan(plan, bareName(by), reason);
  requireStage(
    plan,
    'it has no issues to cancel',
    PlanStage.UNDER_WAY,
    PlanStage.REPORTING,
    PlanStage.REPORTED,
  );
  return [{ case: 'planCancelled', value: { by } }];
}

/** The plan's issues under their ids, blockers first. */
export function filingsOf(plan: Plan): { id: string; filing: Filing }[] {
  const idOf = (key: string): string =>
    childId(
      plan.id,
      plan.issues.findIndex((draft) => draft.key === key),
    );
  const origin = {
    ...BY_A_PERSON,
    reporter: asMember(plan.orchestrator),
    requesters: [plan.requester],
    chat: plan.chat,
    plan: plan.id,
    parent: epicOf(plan),
  };
  return filingOrder(plan.issues).map((draft) => ({
    id: idOf(draft.key),
    filing: { ...origin, draft: { ...draft, blockedBy: draft.blockedBy.map(idOf) } },
  }));
}

/** Says that the router has done what the plan asked for as of `seen`, unless it was cancelled meanwhile. */
export function markRouted(plan: Plan, seen: Plan): Fact[] {
  return plan.unrouted && plan.cancelledBy === seen.cancelledBy
    ? [{ case: 'planRouted', value: {} }]
    : [];
}

export function close(stage: PlanStage, author: string, text: string): Fact {
  return { case: 'requestClosed', value: { stage, author, text } };
}

function requireStage(plan: Plan, consequence: string, ...stages: PlanStage[]): void {
  if (!stages.includes(plan.stage))
    throw new Refusal(
      'wrong_state',
      `the plan ${plan.id} is ${nameOf(PlanStage, plan.stage).replace('_', ' ')}: ${consequence}`,
    );
}
