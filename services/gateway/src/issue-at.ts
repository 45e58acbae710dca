import { readThrough } from '@cadre/audit';
import type { Issue as IssueView } from '@cadre/contracts';
import {
  childrenOf,
  isPlanId,
  issueAggregate,
  planAggregate,
  Refusal,
  type Aggregate,
  type Ref,
  type Stamp,
} from '@cadre/domain';
import { fold, type CommitStore, type Folded } from '@cadre/event-log';
import { epicView, issueView } from '@cadre/read-model';

/** An issue or epic as the read model had it at a position, from its own commits alone. */
export async function issueAt(store: CommitStore, ref: Ref, position: number): Promise<IssueView> {
  async function stateOf<State extends Stamp>(aggregate: Aggregate<State>): Promise<State> {
    let folded: Folded<State> | undefined;
    for await (const batch of readThrough(store, { ...ref, kind: aggregate.kind }, 0, position))
      for (const stored of batch) folded = fold(aggregate, folded, stored);
    if (!folded) throw new Refusal('unavailable', 'a replica of the log is far behind');
    return folded.state;
  }
  if (!isPlanId(ref.id)) return issueView(await stateOf(issueAggregate));
  const plan = await stateOf(planAggregate);
  return epicView(plan, childrenOf(plan));
}
