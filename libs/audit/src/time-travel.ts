import {
  childIds,
  isPlanId,
  issueAggregate,
  planAggregate,
  type Issue,
  type Plan,
} from '@cadre/domain';
import { fold, timeOf, type CommitStore, type Folded, type StoredCommit } from '@cadre/event-log';
import { readThrough, readWhole } from './read-through.js';

/** A point in the log's past. */
export interface Moment {
  readonly position: number;
  /** Milliseconds since 1970. */
  readonly time: number;
}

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

  async wholeWorkspace(): Promise<void> {
    for await (const batch of readThrough(
      this.store,
      { workspace: this.workspace },
      0,
      this.moment.position,
    )) {
      for (const stored of batch) this.take(stored);
    }
  }

  private async read(id: string): Promise<StoredCommit[]> {
    const scope = { workspace: this.workspace, kind: isPlanId(id) ? 'plan' : 'issue', id };
    const taken: StoredCommit[] = [];
    for await (const batch of readWhole(
      this.store,
      scope,
      (await this.store.last(scope))?.position ?? 0,
    ))
      taken.push(...batch.filter((stored) => this.take(stored)));
    return taken;
  }

  /** Services' clocks differ a little, so once an aggregate has a commit past the moment, it takes no later one. */
  private take(stored: StoredCommit): boolean {
    const { aggregateKind: kind, aggregateId: id, version } = stored.commit;
    const known = (kind === 'plan' ? this.plans : this.issues).get(id)?.state.version ?? 0;
    const later =
      stored.position > this.moment.position || timeOf(stored.commit) > this.moment.time;
    if (later || version !== known + 1) return false;
    if (kind === 'issue') this.issues.set(id, fold(issueAggregate, this.issues.get(id), stored));
    if (kind === 'plan') this.plans.set(id, fold(planAggregate, this.plans.get(id), stored));
    return true;
  }
}
