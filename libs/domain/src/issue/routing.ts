import { nameOf, Reason, SourceRole, Status, type Fact } from '@cadre/contracts';
import { chooseAssignee, staffing } from '../team/index.js';
import { distinct } from '../text.js';
import { sourceNamed, type Workspace } from '../workspace/workspace.js';
import { decideInTurn } from './evolve.js';
import { isTerminal, waitsFor, type Issue } from './issue.js';
import { dropAnswers, enqueue, move, wait } from './moves.js';

/** Open issues by assignee. */
export type Workload = Readonly<Record<string, number>>;

export function roleOfSource(workspace: Workspace, source: string): SourceRole {
  return sourceNamed(workspace, source)?.role ?? SourceRole.OTHER;
}

export function assignOwner(issue: Issue, workspace: Workspace, workload: Workload): Fact[] {
  const assignee = chooseAssignee(
    roleOfSource(workspace, issue.draft.source),
    workspace.config.members,
    workload,
  );
  return assignee ? [{ case: 'issueAssigned', value: { assignee } }] : [];
}

/** Finds an owner for an issue that has none, or says whom to hire. */
export function findOwner(issue: Issue, workspace: Workspace, workload: Workload): Fact[] {
  if (!waitsFor(issue, Reason.NO_OWNER)) return [];
  const assigned = assignOwner(issue, workspace, workload);
  if (assigned.length > 0) return decideInTurn(issue, assigned, enqueue);
  const { source } = issue.draft;
  const role =
    staffing(roleOfSource(workspace, source), workspace.config.members).hire || 'generalist';
  return wait(issue, Reason.NO_OWNER, {
    on: [role],
    detail: `Nobody on the team can work on ${source}: hire a member with the role ${role}.`,
  });
}

export function waitsOnBlockers(issue: Issue): boolean {
  return waitsFor(issue, Reason.DEPENDENCY, Reason.BLOCKER_FAILED);
}

/** Only `done` releases a dependant. A failed blocker blocks it, and a retried one takes it back. */
export function followBlockers(
  issue: Issue,
  blockers: readonly Pick<Issue, 'id' | 'status' | 'waiting'>[],
): Fact[] {
  if (!waitsOnBlockers(issue)) return [];
  const open = blockers.filter(({ id }) => issue.blockers.includes(id));
  const shared = open.find(({ id }) => id === issue.shares);
  if (shared?.status === Status.DONE || shared?.status === Status.CANCELLED) {
    const note = `It was part of the work on ${shared.id}.`;
    return [...dropAnswers(issue, note), move(shared.status, note)];
  }
  const done = open.filter(({ status }) => status === Status.DONE);
  const failed = open.filter((blocker) => isTerminal(blocker) && blocker.status !== Status.DONE);
  const detail = `It depends on ${failed.map(({ id, status }) => `${id}, which is ${nameOf(Status, status)}`).join(', and on ')}.`;
  // What failed at the start of a chain comes first, since that is what a person can retry.
  const roots = failed.flatMap((blocker) =>
    waitsFor(blocker, Reason.BLOCKER_FAILED) ? (blocker.waiting?.on.slice(0, 1) ?? []) : [],
  );
  const on = distinct([...roots, ...failed.map(({ id }) => id)]);
  return decideInTurn(
    issue,
    done.map(({ id }) => ({ case: 'blockerCleared', value: { issue: id, dropped: false } })),
    (next) =>
      failed.length > 0 ? wait(next, Reason.BLOCKER_FAILED, { on, detail }) : enqueue(next),
  );
}

export function linkDependant(blocker: Issue, dependant: string): Fact[] {
  return blocker.dependants.includes(dependant)
    ? []
    : [{ case: 'dependantLinked', value: { issue: dependant } }];
}

export function takeLease(issue: Issue, ticket: number): Fact[] {
  if (issue.lease.stage !== 'wanted' || issue.lease.ticket !== ticket) return [];
  return decideInTurn(issue, [{ case: 'leaseTaken', value: {} }], enqueue);
}
