import { fileAction } from '../action/action.js';
import { adopt, heldForPlan } from '../issue/adoption.js';
import { issueAggregate as issues } from '../issue/aggregate.js';
import { fileIssue, type Filing } from '../issue/filing.js';
import type { Issue } from '../issue/issue.js';
import {
  findOwner,
  followBlockers,
  linkDependant,
  takeLease,
  waitsOnBlockers,
} from '../issue/routing.js';
import { cancel, mayCancel } from '../issue/steering.js';
import { planAggregate as plans } from '../plan/plan.js';
import { filingsOf, markRouted } from '../plan/planning.js';
import { syncLeases } from '../repository/leases.js';
import { repositoryAggregate as repositories, type Lease } from '../repository/repository.js';
import type { Task, World } from './world.test-support.js';

export function* route(world: World, id: string): Task {
  yield* follow(world, world.load(issues, id));
  const issue = world.change(issues, id, (current) => findOwner(current, world.workspace, {}));
  yield;
  yield* syncLease(world, issue);
  for (const dependant of issue.dependants) yield* follow(world, world.load(issues, dependant));
}

export function* handOver(world: World, { issue: id, ticket }: Lease): Task {
  const issue = world.change(issues, id, (current) => takeLease(current, ticket));
  yield;
  yield* syncLease(world, issue);
}

function* syncLease(world: World, issue: Issue): Task {
  if (issue.lease.ticket === 0 || issue.lease.stage === 'held') return;
  world.change(repositories, issue.repository, (repository) =>
    syncLeases(repository, [{ issue, workspace: world.workspace }]),
  );
  yield;
}

function* follow(world: World, issue: Issue): Task {
  if (!waitsOnBlockers(issue)) return;
  const blockers = issue.blockers.map((id) =>
    world.change(issues, id, (blocker) => linkDependant(blocker, issue.id)),
  );
  yield;
  world.change(issues, issue.id, (current) => followBlockers(current, blockers));
}

export function* carryOut(world: World, id: string): Task {
  const plan = world.load(plans, id);
  if (!plan.unrouted) return;
  const filings = filingsOf(plan);
  for (const each of filings) {
    yield;
    world.change(issues, each.id, (issue) => fileIssue(issue, each.filing, world.workspace, {}));
  }
  const all = [...filings.map((each) => each.id), ...plan.adopted.map(({ issue }) => issue)];
  for (const child of plan.cancelledBy ? all.reverse() : []) {
    yield;
    world.change(issues, child, (issue) =>
      mayCancel(issue) ? cancel(issue, plan.cancelledBy, '') : [],
    );
  }
  world.change(plans, id, (current) => markRouted(current, plan));
}

export function* fileErrand(world: World, id: string, asked: Filing): Task {
  const { workspace } = world;
  const filing = heldForPlan(
    asked,
    asked.plan ? world.load(plans, asked.plan) : undefined,
    workspace,
  );
  const { plan, parent, draft, action } = filing;
  world.change(issues, id, (issue) =>
    action ? fileAction(issue, filing, workspace, String) : fileIssue(issue, filing, workspace, {}),
  );
  yield;
  if (plan) world.change(plans, plan, (current) => adopt(current, id, draft.title));
  if (parent !== plan) world.change(issues, parent, (current) => adopt(current, id, draft.title));
}
