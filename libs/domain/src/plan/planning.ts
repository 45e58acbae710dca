import { nameOf, PlanStage, RunKind, RunOutcome, type Fact } from '@cadre/contracts';
import { asMember, asUser, bareName, CADRE } from '../actors.js';
import type { Chat } from '../chat/chat.js';
import type { Filing } from '../issue/filing.js';
import type { Draft } from '../issue/issue.js';
import { byteLength, enforceLimit } from '../limits.js';
import { Refusal } from '../refusal.js';
import { runtimeFor } from '../runs/choose-runtime.js';
import { claim, endRun, mayRestartFree, SUMMARY_CHARACTERS } from '../runs/run-history.js';
import type { RunResult } from '../runs/run-result.js';
import { orchestratorOf } from '../team/index.js';
import { clip, oneLine } from '../text.js';
import type { Workspace } from '../workspace/workspace.js';
import { childId, epicOf } from './plan-ids.js';
import type { Plan } from './plan.js';
import { filingOrder, settlePlan } from './validation.js';

/** What the orchestrator said. With no issues it is an answer, a question or a report. */
export interface Reply {
  readonly kind: 'replied';
  readonly summary: string;
  readonly title: string;
  readonly issues: readonly Draft[];
}

/** An invalid plan goes back twice at most. */
const PLANNING_ATTEMPTS = 3;
const ACCEPTED: Fact = { case: 'planAccepted', value: {} };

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

export function awaitsOrchestrator({ stage, live }: Plan): boolean {
  return !live && (stage === PlanStage.PLANNING || stage === PlanStage.REPORTING);
}

export function claimOrchestration(plan: Plan, workspace: Workspace, worker: string): Fact[] {
  const orchestrator = orchestratorOf(workspace.config.members);
  if (!awaitsOrchestrator(plan) || workspace.paused || !orchestrator) return [];
  const kind = plan.stage === PlanStage.PLANNING ? RunKind.PLAN : RunKind.REPORT;
  const runtime = runtimeFor(workspace, orchestrator, workspace.config.sources);
  return [
    claim(plan, {
      kind,
      member: orchestrator.id,
      runtime,
      worker,
      configVersion: workspace.configVersion,
    }),
  ];
}

export function finishOrchestration(
  plan: Plan,
  workspace: Workspace,
  { run, ending, record }: RunResult<Reply>,
): Fact[] {
  const { live } = plan;
  if (live?.id !== run) return [];
  const end = (outcome: RunOutcome, summary: string): Fact[] =>
    endRun(plan, outcome, summary, record);
  if (ending.kind === 'interrupted' && mayRestartFree(plan))
    return end(RunOutcome.INTERRUPTED, ending.cause);
  const author = asMember(live.member);
  const summary = ending.kind === 'replied' ? clip(ending.summary.trim(), SUMMARY_CHARACTERS) : '';

  if (live.kind === RunKind.REPORT) {
    // The facts come from the log, so the report is posted even when the model fails.
    const ended =
      ending.kind === 'replied'
        ? end(RunOutcome.DONE, summary)
        : end(RunOutcome.FAILED, ending.cause);
    return [
      ...ended,
      { case: 'reportWritten', value: { author, text: `${summary}\n\n${plan.facts}`.trim() } },
    ];
  }

  const fail = (cause: string): Fact[] => [
    ...end(RunOutcome.FAILED, cause),
    ...(plan.feedback.length + 1 < PLANNING_ATTEMPTS
      ? []
      : [
          close(
            PlanStage.FAILED,
            CADRE,
            `No plan could be made in ${PLANNING_ATTEMPTS} tries. The last one failed because ${clip(cause, 8_000)}`,
          ),
        ]),
  ];
  if (ending.kind !== 'replied') return fail(ending.cause);
  if (ending.issues.length === 0) {
    return summary
      ? [...end(RunOutcome.DONE, summary), close(PlanStage.ANSWERED, author, summary)]
      : fail('the reply holds neither an answer nor an issue');
  }
  try {
    const issues = settlePlan(ending.issues, workspace);
    const title = clip(oneLine(ending.title), 500) || (issues[0]?.title ?? '');
    const proposed: Fact = {
      case: 'planProposed',
      value: { title, summary, issues, orchestrator: live.member },
    };
    return [
      ...end(RunOutcome.DONE, summary),
      proposed,
      ...(workspace.config.planApproval ? [] : [ACCEPTED]),
    ];
  } catch (error) {
    if (error instanceof Refusal) return fail(error.message);
    throw error;
  }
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
    reporter: asMember(plan.orchestrator),
    requester: plan.requester,
    chat: plan.chat,
    plan: plan.id,
    epic: epicOf(plan),
    reverts: '',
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

function close(stage: PlanStage, author: string, text: string): Fact {
  return { case: 'requestClosed', value: { stage, author, text } };
}

function requireStage(plan: Plan, consequence: string, ...stages: PlanStage[]): void {
  if (!stages.includes(plan.stage))
    throw new Refusal(
      'wrong_state',
      `the plan ${plan.id} is ${nameOf(PlanStage, plan.stage).replace('_', ' ')}: ${consequence}`,
    );
}
