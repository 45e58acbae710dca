import { PullRequestState, Reason, RunKind, Status, type Fact } from '@cadre/contracts';
import type { Aggregate, Duty, ServiceName } from '../aggregate.js';
import { issueMessages } from '../chat/issue-messages.js';
import { deliveryDuties } from '../delegation/delegation.js';
import { evolveIssue } from './evolve.js';
import { isTerminal, unfiledIssue, type Issue } from './issue.js';

export const issueAggregate: Aggregate<Issue> = {
  kind: 'issue',
  initial: unfiledIssue,
  evolve: evolveIssue,
  duties: (issue) => [
    ...deliveryDuties(issue.delegation),
    ...duties(issue),
    ...pullRequestDuties(issue),
  ],
  listeners,
  correlation: (issue) => issue.plan || issue.parent || issue.id,
};

/** Whose move it is. An issue that is nobody's waits for a person, a blocker or a lease. */
function duties(issue: Issue): Duty[] {
  const { live, summons, waiting, gate } = issue;
  if (live) return [{ service: live.kind === RunKind.EXECUTE ? 'executor' : 'reviewer', from: 0 }];
  if (summons) return [{ service: 'reviewer' }];
  switch (waiting?.reason) {
    case Reason.NO_OWNER:
      return [{ service: 'router', from: 0 }];
    case Reason.CAPACITY:
      return [{ service: 'executor' }];
    case Reason.REVIEW:
      return [{ service: 'reviewer' }];
    case Reason.APPROVAL:
      if (!waiting.needsPerson)
        return [{ service: waiting.on.length > 0 ? 'reviewer' : 'approval' }];
      return gate.remindAt === undefined ? [] : [{ service: 'approval', from: gate.remindAt }];
    case Reason.LANDING:
      return [{ service: 'integrator' }];
    default:
      return [];
  }
}

/** An open pull request is watched whatever its issue is doing, since it can be merged at any time. */
function pullRequestDuties({ pullRequest }: Issue): Duty[] {
  if (pullRequest?.state !== PullRequestState.OPEN) return [];
  return [{ service: 'integrator', ...(!pullRequest.withdrawn && { from: 0 }) }];
}

function listeners(issue: Issue, facts: readonly Fact[]): ServiceName[] {
  const services: ServiceName[] = issueMessages(issue, facts).length > 0 ? ['notifier'] : [];
  // While it holds its lease, nothing changes for its repository, its dependants or its plan.
  if (issue.lease.stage === 'held' || !facts.some((fact) => fact.case === 'issueMoved'))
    return services;
  // One that begins in the backlog has no lease and no dependant yet.
  if (issue.version > 1 || issue.status !== Status.BACKLOG) services.push('router');
  if (issue.plan) services.push('planner');
  if (issue.serves.length > 0 && isTerminal(issue)) services.push('executor');
  return services;
}
