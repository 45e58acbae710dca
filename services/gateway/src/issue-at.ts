import { readWhole } from '@cadre/audit';
import type { Issue as IssueView } from '@cadre/contracts';
import {
  childrenOf,
  isPlanId,
  issueAggregate,
  planAggregate,
  type Aggregate,
  type Ref,
  type Stamp,
} from '@cadre/domain';
import { fold, type CommitStore, type Folded } from '@cadre/event-log';
import { epicView, issueView } from '@cadre/views';

/** An issue or epic as the read model had it at a position, from its own commits alone. */
export async function issueAt(store: CommitStore, ref: Ref, position: number): Promise<IssueView> {
  async function stateOf<State extends Stamp>(aggregate: Aggregate<State>): Promise<State> {
    const scope = { ...ref, kind: aggregate.kind };
    let folded: Folded<State> | undefined;
    for await (const batch of readWhole(store, scope, (await store.last(scope))?.position ?? 0))
      for (const stored of batch)
        if (stored.position <= position) folded = fold(aggregate, folded, stored);
    if (!folded) throw new Error(`${ref.id} was not yet filed at position ${position}`);
    return folded.state;
  }
  if (!isPlanId(ref.id)) return issueView(await stateOf(issueAggregate));
  const plan = await stateOf(planAggregate);
  return epicView(plan, childrenOf(plan));
}
