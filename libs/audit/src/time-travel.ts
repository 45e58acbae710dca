import {
  childIds,
  isPlanId,
  issueAggregate,
  planAggregate,
  type Aggregate,
  type Issue,
  type Plan,
  type Stamp,
} from '@cadre/domain';
import { fold, type CommitStore, type Folded, type StoredCommit } from '@cadre/event-log';
import { isNextBy, type Moment } from './moment.js';
import { readWhole } from './read-through.js';

/** Issues and plans, folded up to a moment by the same functions that the rules decide on. */
export class Past {
  readonly issues = new Map<string, Folded<Issue>>();
  readonly plans = new Map<string, Folded<Plan>>();

  constructor(
    private readonly store: CommitStore,
    private readonly workspace: string,
    private readonly moment: Moment,
  ) {}

  /** The commits of an issue with those of the plan that it came from, or of a plan with all its issues, in the log's order. */
  async story(id: string): Promise<StoredCommit[]> {
    const own = await this.read(id);
    const plan = this.plans.get(id)?.state;
    const related = plan ? childIds(plan) : [this.issues.get(id)?.state.plan ?? ''].filter(Boolean);
    const others = await Promise.all(related.map((each) => this.read(each)));
    // Of its plan, only how the issue came to be asked for is part of an issue's story.
    const relevant = others
      .flat()
      .filter(({ position }) => plan !== undefined || position < (own[0]?.position ?? 0));
    return [...own, ...relevant].sort((a, b) => a.position - b.position);
  }

  private read(id: string): Promise<StoredCommit[]> {
    return isPlanId(id)
      ? this.readInto(this.plans, planAggregate, id)
      : this.readInto(this.issues, issueAggregate, id);
  }

  private async readInto<State extends Stamp>(
    states: Map<string, Folded<State>>,
    aggregate: Aggregate<State>,
    id: string,
  ): Promise<StoredCommit[]> {
    const scope = { workspace: this.workspace, kind: aggregate.kind, id };
    const last = (await this.store.last(scope))?.position ?? 0;
    const taken: StoredCommit[] = [];
    for await (const batch of readWhole(this.store, scope, last)) {
      for (const stored of batch) {
        if (!isNextBy(this.moment, states.get(id), stored)) continue;
        states.set(id, fold(aggregate, states.get(id), stored));
        taken.push(stored);
      }
    }
    return taken;
  }
}
