import {
  type Commit,
  type Event,
  type IssueMoved,
  nameOf,
  PullRequestState,
  Reason,
  RunKind,
  RunOutcome,
  Status,
  Verdict,
} from '@cadre/contracts';
import { count, excerpt, facts, lines, words } from '../terminal/layout.js';
import { dim, green, red } from '../terminal/style.js';
import { checkText, sizeText, verdictText } from './change.js';
import { reasonText, statusText, who } from './waiting.js';

const DOING: Partial<Record<RunKind, string>> = {
  [RunKind.PLAN]: 'planning',
  [RunKind.REVIEW]: 'reviewing',
  [RunKind.REPORT]: 'writing the report',
  [RunKind.BRIEF]: 'answering briefs',
};

// Every issue passes through these on its way, so they are no news.
const ROUTINE_WAITS = [Reason.LEASE, Reason.CAPACITY, Reason.REVIEW, Reason.APPROVAL];

/** The id in front of a step. A plan's and its issues' ids take the same room. */
export function margin(id: string): string {
  return `${id.padEnd(10)}  `;
}

/** A line for each event of the commit that a person would want to hear of. */
export function stepsText({ aggregateId, events }: Commit): string {
  const steps = events.map(stepOf).filter(Boolean);
  return lines(...steps.map((step) => `${dim(margin(aggregateId))}${step}`));
}

export function stepOf({ kind: { case: name, value } }: Event): string {
  switch (name) {
    case 'runClaimed':
      return words(
        `${value.member} is ${DOING[value.kind] ?? 'working'}`,
        dim(`on ${value.runtime}${value.escalation ? ', escalated' : ''}`),
      );
    case 'runEnded':
      if (value.outcome === RunOutcome.DONE || value.outcome === RunOutcome.DELEGATED) return '';
      return told(red(`run ${nameOf(RunOutcome, value.outcome)}`), value.summary);
    case 'planProposed':
      return told(`planned as ${count(value.issues.length, 'issue')}`, value.title);
    case 'issueFiled':
      return told(`filed in ${value.draft?.source ?? 'its source'}`, value.draft?.title ?? '');
    case 'issueAssigned':
      return `assigned to ${value.assignee}`;
    case 'issueMoved':
      return moveText(value);
    case 'changeCaptured':
      return facts(
        `changed ${sizeText(value.change?.files ?? [])}`,
        checkText(value.change?.check),
      );
    case 'reviewGiven':
      return value.review ? `review ${verdictText(value.review)}` : '';
    case 'issueReturned':
      return told(`sent back by ${who(value.by)}`, value.feedback);
    case 'decisionMade': {
      const verb = value.decision?.verdict === Verdict.APPROVE ? 'approved' : 'rejected';
      return told(`${verb} by ${who(value.decision?.by ?? '')}`, value.decision?.reason ?? '');
    }
    case 'briefsSent':
      return facts(
        ...value.briefs.map(({ to, text }) => told(`brief to ${to}`, text)),
        ...value.refusals.map(({ to, code }) => red(`brief to ${to} refused (${code})`)),
      );
    case 'reportReceived':
      return told(`report from ${value.report?.from ?? ''}`, value.report?.summary ?? '');
    case 'guardRefused':
      return told(red(`refused by ${value.rule}`), value.tool);
    case 'pullRequestOpened':
      return `proposed in ${value.url}`;
    case 'pullRequestObserved':
      return value.problem && told(red('pull request not followed'), value.problem);
    case 'pullRequestEnded':
      return facts(
        words(
          `pull request ${nameOf(PullRequestState, value.state)}`,
          value.mergedBy && `by ${value.mergedBy}`,
        ),
        value.altered && red('altered outside Cadre'),
      );
    case 'issueLanded':
      return green(`landed as ${value.commit.slice(0, 10)}`);
    default:
      return '';
  }
}

function moveText({ status, waiting, note }: IssueMoved): string {
  if (status === Status.DONE) return statusText(status);
  if (status === Status.BLOCKED || status === Status.CANCELLED) {
    return told(facts(statusText(status), reasonText(waiting)), waiting?.detail || note);
  }
  if (!waiting || (!waiting.needsPerson && ROUTINE_WAITS.includes(waiting.reason))) return '';
  return `waiting: ${reasonText(waiting)}`;
}

export function told(step: string, detail: string): string {
  return detail ? `${step}: ${excerpt(detail, 160)}` : step;
}
