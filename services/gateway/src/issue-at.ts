import type { MessageInitShape } from '@bufbuild/protobuf';
import { Past, stateAt, statesAt, type Moment } from '@cadre/audit';
import type { Issue as IssueView, ReplayResponseSchema } from '@cadre/contracts';
import {
  asChild,
  childIds,
  childrenOf,
  isPlanId,
  issueAggregate,
  planAggregate,
  type Aggregate,
  type Issue,
  type Plan,
  type Ref,
  type Stamp,
} from '@cadre/domain';
import type { CommitStore, Folded } from '@cadre/event-log';
import { epicView, isOnBoard, issueView } from '@cadre/views';

type Replayed = MessageInitShape<typeof ReplayResponseSchema>;

/** An issue or epic as the read model had it at a position, from its own commits alone. */
export async function issueAt(store: CommitStore, ref: Ref, position: number): Promise<IssueView> {
  async function stateOf<State extends Stamp>(aggregate: Aggregate<State>): Promise<State> {
    const folded = await stateAt(store, aggregate, ref, { position, time: Infinity });
    if (!folded) throw new Error(`${ref.id} was not yet filed at position ${position}`);
    return folded.state;
  }
  if (!isPlanId(ref.id)) return issueView(await stateOf(issueAggregate));
  const plan = await stateOf(planAggregate);
  return epicView(plan, childrenOf(plan));
}

/** The commits that made an issue or epic, and then it as it stood, with an epic's issues. */
export async function* storyAt(
  store: CommitStore,
  { workspace, id }: Ref,
  moment: Moment,
): AsyncGenerator<Replayed> {
  const past = new Past(store, workspace, moment);
  for (const { position, commit } of await past.story(id))
    yield { position: BigInt(position), item: { case: 'commit', value: commit } };
  const plan = past.plans.get(id);
  if (plan)
    yield replayedEpic(
      plan,
      childIds(plan.state).map((child) => past.issues.get(child)),
    );
  for (const issue of past.issues.values()) yield replayedIssue(issue);
}

/** Every epic and then every issue as it stood, each oldest first. */
export async function* workspaceAt(
  store: CommitStore,
  workspace: string,
  moment: Moment,
): AsyncGenerator<Replayed> {
  for await (const plan of statesAt(store, planAggregate, workspace, moment)) {
    if (!isOnBoard(plan.state)) continue;
    const issues = childIds(plan.state).map((id) =>
      stateAt(store, issueAggregate, { workspace, id }, moment),
    );
    yield replayedEpic(plan, await Promise.all(issues));
  }
  for await (const issue of statesAt(store, issueAggregate, workspace, moment))
    yield replayedIssue(issue);
}

function replayedEpic(
  { state, position }: Folded<Plan>,
  issues: readonly (Folded<Issue> | undefined)[],
): Replayed {
  const children = issues.flatMap((issue) => (issue ? [asChild(issue.state)] : []));
  return { position: BigInt(position), item: { case: 'issue', value: epicView(state, children) } };
}

function replayedIssue({ state, position }: Folded<Issue>): Replayed {
  return { position: BigInt(position), item: { case: 'issue', value: issueView(state) } };
}
