import { PlanStage, RunKind, RunOutcome, type Fact } from '@cadre/contracts';
import { asMember, CADRE } from '../actors.js';
import { anchorOfPlan } from '../delegation/anchor.js';
import {
  hasReportsToSee,
  MAX_DELEGATIONS,
  takeReport,
  type DelegateReport,
} from '../delegation/delegation.js';
import { hasDelegatedTooOften } from '../delegation/issue-delegation.js';
import { sendBriefs, unlessAimless, type Delegated } from '../delegation/send-briefs.js';
import type { Draft } from '../issue/issue.js';
import { Refusal } from '../refusal.js';
import { runtimeFor } from '../runs/choose-runtime.js';
import {
  claim,
  endRun,
  mayRestartFree,
  outcomeOfSetback,
  SUMMARY_CHARACTERS,
  type Claim,
} from '../runs/run-history.js';
import type { RunResult } from '../runs/run-result.js';
import { orchestratorOf } from '../team/index.js';
import { clip, oneLine } from '../text.js';
import type { Workspace } from '../workspace/workspace.js';
import { awaitsOrchestrator, type Plan } from './plan.js';
import { ACCEPTED, close } from './planning.js';
import { settlePlan } from './validation.js';

/** What the orchestrator said. With no issues it is an answer, a question or a report. */
export interface Reply {
  readonly kind: 'replied';
  readonly summary: string;
  readonly title: string;
  readonly issues: readonly Draft[];
  readonly isQuestion?: boolean;
}

export type Orchestrated = Reply | Delegated;

/** An invalid plan goes back twice at most. */
const PLANNING_ATTEMPTS = 3;

type End = (outcome: RunOutcome, summary: string) => Fact[];

export function claimOrchestration(plan: Plan, workspace: Workspace, worker: string): Fact[] {
  const orchestrator = orchestratorOf(workspace.config.members);
  if (!awaitsOrchestrator(plan) || workspace.paused || !orchestrator) return [];
  const kind = plan.stage === PlanStage.PLANNING ? RunKind.PLAN : RunKind.REPORT;
  const runtime = runtimeFor(workspace, orchestrator, workspace.config.sources);
  return [
    claim(plan, plan.chat, {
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
  { run, ending: given, record }: RunResult<Orchestrated>,
): Fact[] {
  const { live, delegation } = plan;
  if (live?.id !== run) return [];
  const ending = unlessAimless(given, delegation, live.member);
  const end: End = (outcome, summary) => endRun(plan, outcome, summary, record);
  switch (ending.kind) {
    case 'replied': {
      const summary = clip(ending.summary.trim(), SUMMARY_CHARACTERS);
      if (hasReportsToSee(delegation, live.member)) return end(RunOutcome.DELEGATED, summary);
      return live.kind === RunKind.REPORT
        ? [...end(RunOutcome.DONE, summary), report(plan, live.member, summary)]
        : propose(plan, workspace, live, { ...ending, summary }, end);
    }
    case 'delegated': {
      const ended = end(RunOutcome.DELEGATED, ending.summary);
      if (hasDelegatedTooOften(plan, ending))
        return [
          ...ended,
          giveUp(
            plan,
            live.member,
            `${live.member} has delegated ${MAX_DELEGATIONS} times and needs help.`,
          ),
        ];
      const sender = {
        id: plan.id,
        run: live,
        anchor: anchorOfPlan(plan, workspace),
        pending: delegation.pending,
        parents: [],
      };
      return ending.asks.length > 0
        ? [...ended, sendBriefs(sender, ending, workspace.config)]
        : ended;
    }
    case 'interrupted':
      return mayRestartFree(plan)
        ? end(RunOutcome.INTERRUPTED, ending.cause)
        : fail(plan, live, ending.cause, end);
    case 'over_budget':
      return [
        ...end(outcomeOfSetback(ending), ending.cause),
        giveUp(plan, live.member, `Planning is over budget: ${ending.cause}.`),
      ];
    case 'failed':
      return fail(plan, live, ending.cause, end);
  }
}

/** Nothing wakes into an archived chat. */
export function wakePlan(plan: Plan, delegateReport: DelegateReport, archived: boolean): Fact[] {
  const taken = takeReport(plan.delegation, delegateReport);
  const asleep =
    !plan.live && (plan.stage === PlanStage.PLANNING || plan.stage === PlanStage.REPORTING);
  return taken.length > 0 && archived && asleep
    ? [...taken, giveUp(plan, plan.orchestrator, 'The chat was archived before its plan was made.')]
    : taken;
}

function propose(plan: Plan, workspace: Workspace, run: Claim, reply: Reply, end: End): Fact[] {
  const { summary } = reply;
  if (reply.issues.length + plan.adopted.length === 0) {
    if (!summary) return fail(plan, run, 'the reply holds neither an answer nor an issue', end);
    return [
      ...end(reply.isQuestion ? RunOutcome.QUESTION : RunOutcome.DONE, summary),
      close(PlanStage.ANSWERED, asMember(run.member), summary),
    ];
  }
  try {
    const issues = settlePlan(reply.issues, workspace);
    const title = clip(oneLine(reply.title), 500) || ((issues[0] ?? plan.adopted[0])?.title ?? '');
    const proposed: Fact = {
      case: 'planProposed',
      value: { title, summary, issues, orchestrator: run.member },
    };
    return [
      ...end(RunOutcome.DONE, summary),
      proposed,
      ...(workspace.config.planApproval && issues.length > 0 ? [] : [ACCEPTED]),
    ];
  } catch (error) {
    if (error instanceof Refusal) return fail(plan, run, error.message, end);
    throw error;
  }
}

function fail(plan: Plan, run: Claim, cause: string, end: End): Fact[] {
  const triesAgain = run.kind === RunKind.PLAN && plan.feedback.length + 1 < PLANNING_ATTEMPTS;
  const why = `No plan could be made in ${PLANNING_ATTEMPTS} tries. The last one failed because ${clip(cause, 8_000)}`;
  return [...end(RunOutcome.FAILED, cause), ...(triesAgain ? [] : [giveUp(plan, run.member, why)])];
}

/** The facts come from the log, so the report is posted even when the model fails. */
function giveUp(plan: Plan, orchestrator: string, why: string): Fact {
  return plan.stage === PlanStage.REPORTING
    ? report(plan, orchestrator, '')
    : close(PlanStage.FAILED, CADRE, why);
}

function report({ facts }: Plan, orchestrator: string, summary: string): Fact {
  return {
    case: 'reportWritten',
    value: { author: asMember(orchestrator), text: `${summary}\n\n${facts}`.trim() },
  };
}
