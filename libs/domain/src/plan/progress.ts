import { nameOf, PlanStage, Reason, Status, type Fact } from '@cadre/contracts';
import { reportsBeneath } from '../delegation/delegation.js';
import { isFinished, isTerminal, waitsFor, type Issue, type Standing } from '../issue/issue.js';
import { nextCommand } from '../issue/next-command.js';
import { clip, listed, oneLine } from '../text.js';
import { childIds, epicOf } from './plan-ids.js';
import { decidePlanInTurn, type Child, type Plan } from './plan.js';
import { restingPlace } from './resting-place.js';

export function asChild(child: Issue): Child {
  const { id, version, status, waiting, note, commit, action } = child;
  return {
    issue: id,
    version,
    status,
    waiting: waiting && { ...waiting, detail: clip(waiting.detail, 500) },
    note: clip(note, 500),
    commit,
    action,
    reports: reportsBeneath(child).slice(0, 10),
  };
}

/** The plan's issues as last seen. One that has not been seen at rest counts as moving. */
export function childrenOf(plan: Plan): Child[] {
  return childIds(plan).map(
    (issue) =>
      plan.children[issue] ?? {
        issue,
        version: 0,
        status: Status.TODO,
        note: '',
        commit: '',
        action: '',
        reports: [],
      },
  );
}

/** A rest is recorded even where nothing differs, so that an older look that comes late cannot undo it. */
export function observe(plan: Plan, seen: readonly Child[]): Fact[] {
  return seen
    .filter((child) => {
      const known = plan.children[child.issue];
      return child.version > (known?.version ?? 0) && [child, known].some(restingPlace);
    })
    .map((value) => ({ case: 'childObserved', value }));
}

/** Whether an issue will go on without a person: by itself, or once its blockers have. */
function movesByItself(plan: Plan, children: readonly Child[]): boolean {
  const adopted = new Set(plan.adopted.map(({ issue }) => issue));
  const byId = new Map(children.map((child) => [child.issue, child]));
  return children.some((child) => {
    const blockers = (child.waiting?.on ?? []).flatMap((id) => byId.get(id) ?? []);
    // The router is about to follow a blocker that has ended, or that was retried.
    if (waitsFor(child, Reason.DEPENDENCY)) return blockers.some(isTerminal);
    if (waitsFor(child, Reason.BLOCKER_FAILED))
      return blockers.some((blocker) => !isTerminal(blocker) || blocker.status === Status.DONE);
    // What a delegate has filed is among the children, and may be what waits for a person.
    if (waitsFor(child, Reason.DELEGATE))
      return !children.some(
        (other) => adopted.has(other.issue) && !isTerminal(other) && other.waiting?.needsPerson,
      );
    return !restingPlace(child);
  });
}

/** Whether the plan looks as if it should close or speak up, which is worth a fresh look at every issue. */
export function looksAtRest(plan: Plan): boolean {
  return (
    plan.stage === PlanStage.UNDER_WAY &&
    !plan.unrouted &&
    !plan.stalled &&
    !movesByItself(plan, childrenOf(plan))
  );
}

/** Closes the plan when no issue is left open, and tells the chat once when only people can move it. */
export function conclude(plan: Plan, seen: readonly Child[]): Fact[] {
  return decidePlanInTurn(plan, observe(plan, seen), (next) => {
    if (!looksAtRest(next)) return [];
    if (childrenOf(next).every(isTerminal))
      return [{ case: 'planClosed', value: { facts: factsOf(next) } }];
    const waits = section(
      next,
      'Only people can move this plan now:',
      (child) => !isFinished(child),
    );
    return [{ case: 'planStalled', value: { text: epicOf(next) ? waits : '' } }];
  });
}

function factsOf(plan: Plan): string {
  const sections = [
    section(plan, 'Done:', ({ status }) => status === Status.DONE),
    section(plan, 'Blocked, and in need of a person:', ({ status }) => status === Status.BLOCKED),
    section(plan, 'Cancelled:', ({ status }) => status === Status.CANCELLED),
  ];
  return sections.filter(Boolean).join('\n\n');
}

function section(plan: Plan, heading: string, belongs: (child: Child) => boolean): string {
  const titles = [...plan.issues, ...plan.adopted].map(({ title }) => title);
  const lines = childrenOf(plan).flatMap((child, index) => {
    if (!belongs(child)) return [];
    const { issue, waiting, commit, note } = child;
    const why = waiting
      ? ` (${nameOf(Reason, waiting.reason)}${waiting.on.length > 0 ? `: ${listed(waiting.on)}` : ''})`
      : '';
    const line = `- ${issue} ${titles[index] ?? ''}${why}${commit && ` (commit ${commit.slice(0, 10)})`}${note && `: ${oneLine(note)}`}`;
    return waiting?.needsPerson ? [line, `  Next: ${nextCommand(issue, child)}`] : [line];
  });
  return lines.length > 0 ? [heading, ...lines].join('\n') : '';
}

/** An epic follows its children, through their retries too. */
export function epicStanding(plan: Plan, children: readonly Child[]): Standing {
  if (plan.stage === PlanStage.AWAITING_APPROVAL) {
    return {
      status: Status.TODO,
      waiting: { reason: Reason.PLAN_APPROVAL, on: [], detail: '', needsPerson: true },
    };
  }
  if (plan.stage === PlanStage.ANSWERED) return { status: Status.DONE };
  if (plan.stage === PlanStage.REFUSED || plan.stage === PlanStage.FAILED)
    return { status: Status.CANCELLED };
  if (plan.stage === PlanStage.PLANNING || movesByItself(plan, children))
    return { status: Status.IN_PROGRESS };
  if (children.every(isFinished))
    return {
      status: children.some(({ status }) => status === Status.DONE)
        ? Status.DONE
        : Status.CANCELLED,
    };

  const allTerminal = children.every(isTerminal);
  const stuck = children.filter(
    (child) => child.waiting?.needsPerson && isTerminal(child) === allTerminal,
  );
  const first = stuck.find((child) => !waitsFor(child, Reason.BLOCKER_FAILED)) ?? stuck[0];
  const on = stuck
    .toSorted((a, b) => Number(b === first) - Number(a === first))
    .map(({ issue }) => issue);
  return {
    status: allTerminal ? Status.BLOCKED : Status.IN_PROGRESS,
    waiting: {
      reason: first?.waiting?.reason ?? Reason.DEPENDENCY,
      on,
      detail: '',
      needsPerson: true,
    },
  };
}
