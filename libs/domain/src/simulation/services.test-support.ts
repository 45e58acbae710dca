import type { Fact } from '@cadre/contracts';
import type { Aggregate, Stamp } from '../aggregate.js';
import { operateGate, remindApprovers } from '../gate/gate.js';
import { issueAggregate as issues } from '../issue/aggregate.js';
import { claimExecution, finishExecution } from '../issue/execution.js';
import { claimOrchestration, finishOrchestration } from '../plan/orchestration.js';
import { childIds } from '../plan/plan-ids.js';
import { planAggregate as plans, type Plan } from '../plan/plan.js';
import { asChild, conclude, looksAtRest, observe } from '../plan/progress.js';
import { grantedBy, repositoryAggregate } from '../repository/repository.js';
import { claimReview, finishReview } from '../review/review-runs.js';
import type { RunHistory } from '../runs/run-history.js';
import type { RunResult } from '../runs/run-result.js';
import { FAILED, INTERRUPTED } from '../scenario.test-support.js';
import { sessionAggregate as sessions } from '../session/session.js';
import { claimTurn, finishTurn } from '../session/turns.js';
import type { Workspace } from '../workspace/workspace.js';
import { execute, orchestrate, review, takeTurn, type Performance } from './agents.test-support.js';
import { integrate } from './integrator.test-support.js';
import { deliverBriefs, emptyOutbox, reportErrand } from './post.test-support.js';
import { carryOut, handOver, route } from './router.test-support.js';
import type { Prompt, Task, World } from './world.test-support.js';

/** Each case takes the same steps, in the same order, as that service's handler. */
export function* handle(world: World, { service, kind, id, facts }: Prompt): Task {
  switch (`${service} ${kind}`) {
    case 'router issue':
      return yield* route(world, id);
    case 'router plan':
      return yield* carryOut(world, id);
    case 'router repository':
      for (const lease of grantedBy(facts, world.load(repositoryAggregate, id)))
        yield* handOver(world, lease);
      return;
    case 'planner plan':
      yield* concludeIfAtRest(world, world.load(plans, id));
      {
        world.start(run(world, plans, id, claimOrchestration, orchestrate, finishOrchestration));
        return;
      }
    case 'planner issue': {
      const issue = world.load(issues, id);
      yield;
      return yield* concludeIfAtRest(
        world,
        world.change(plans, issue.plan, (plan) => observe(plan, [asChild(issue)])),
      );
    }
    case 'executor issue': {
      world.start(run(world, issues, id, claimExecution, execute, finishExecution));
      const issue = world.load(issues, id);
      yield* deliverBriefs(world, issues, issue);
      return yield* reportErrand(world, issue);
    }
    case 'executor plan':
      return yield* deliverBriefs(world, plans, world.load(plans, id));
    case 'executor session':
      world.start(run(world, sessions, id, claimTurn, takeTurn, finishTurn));
      return yield* emptyOutbox(world, world.load(sessions, id));
    case 'reviewer issue': {
      world.start(run(world, issues, id, claimReview, review, finishReview));
      return;
    }
    case 'approval issue':
      world.change(issues, id, (issue) => {
        const operated = operateGate(issue, world.workspace);
        return operated.length > 0 ? operated : remindApprovers(issue, Infinity);
      });
      return;
    case 'integrator issue': {
      world.start(integrate(world, id));
      return;
    }
    default:
      if (service !== 'notifier') throw new Error(`the ${service} has no handler for a ${kind}`);
  }
}

function* concludeIfAtRest(world: World, plan: Plan): Task {
  if (!looksAtRest(plan)) return;
  const children = childIds(plan).map((id) => asChild(world.load(issues, id)));
  yield;
  world.change(plans, plan.id, (current) => conclude(current, children));
}

function* run<State extends Stamp & RunHistory, Ending>(
  world: World,
  aggregate: Aggregate<State>,
  id: string,
  claim: (state: State, workspace: Workspace, worker: string) => Fact[],
  perform: (world: World, state: State) => Task<Performance<Ending>>,
  finish: (state: State, workspace: Workspace, result: RunResult<Ending>) => Fact[],
): Task {
  const seen = world.load(aggregate, id);
  const facts = claim(seen, world.workspace, 'worker');
  if (facts.length === 0) return;
  yield;
  if (world.load(aggregate, id).version !== seen.version) return;
  const claimed = world.change(aggregate, id, () => facts);
  const { live } = claimed;
  if (!live) return;
  const record = (performed: Performance<Ending>): undefined =>
    void world.change(aggregate, id, (state) =>
      finish(state, world.workspace, { ...performed, run: live.id }),
    );

  yield;
  const performed = yield* perform(world, claimed);
  if (world.habit === 'fail') {
    record({ ending: FAILED });
    return;
  }
  // Another replica takes the worker for lost, and its result comes late.
  if (world.habit === 'be interrupted' || world.dice.chance(8)) record({ ending: INTERRUPTED });
  do {
    yield;
    record(performed);
  } while (world.dice.chance(10));
}
