import type { Prompt, Scope } from '@cadre/bus';
import { Refusal, type Aggregate, type Ref, type Stamp } from '@cadre/domain';
import { LRUCache } from 'lru-cache';
import type { CommitStore, StoredCommit } from './commit-store.js';
import type { Folded } from './folded.js';
import { isLogName } from './ids.js';
import { replayTo } from './replay.js';
import { Rounds } from './rounds.js';
import type { Snapshots } from './snapshots.js';

/** A reference that may come with a commit that was just delivered. */
export type Prompted = Ref & Pick<Prompt, 'delivered'>;

const SNAPSHOT_EVERY = 200;

/** Folds aggregates, and keeps them, so that loading costs no more as a history grows. */
export class Aggregates {
  private readonly cache = new LRUCache<string, Folded<Stamp>>({ max: 500 });
  private readonly reads = new Rounds<Required<Scope>, StoredCommit | undefined>(([scope]) =>
    this.store.last(scope),
  );

  constructor(
    private readonly store: CommitStore,
    private readonly snapshots: Snapshots,
  ) {}

  /** By the leader's word, so never stale. */
  async current<State extends Stamp>(
    aggregate: Aggregate<State>,
    ref: Prompted,
  ): Promise<Folded<State> | undefined> {
    const { workspace, id } = ref;
    if (!isLogName(workspace) || !isLogName(id)) return undefined;
    const scope = { workspace, kind: aggregate.kind, id };
    const last = await this.reads.join(keyOf(aggregate, ref), scope);
    // A leader that has been replaced, and does not know it yet, can lack the very commit that prompts this.
    if ((deliveredFor(aggregate, ref)?.position ?? 0) > (last?.position ?? 0))
      throw new Refusal('unavailable', 'the log answered with older news than it had delivered');
    return last && this.reach(aggregate, ref, last);
  }

  /** What is known without asking the leader: at least the delivered commit, if there is one. */
  async guess<State extends Stamp>(
    aggregate: Aggregate<State>,
    ref: Prompted,
  ): Promise<Folded<State> | undefined> {
    const delivered = deliveredFor(aggregate, ref);
    return delivered
      ? this.reach(aggregate, ref, delivered)
      : (this.cache.get(keyOf(aggregate, ref)) as Folded<State> | undefined);
  }

  /** Takes the state after a commit of this process's own. */
  async appended(aggregate: { kind: string }, folded: Folded<Stamp>): Promise<void> {
    const key = keyOf(aggregate, folded.state);
    this.remember(key, folded);
    if (folded.state.version % SNAPSHOT_EVERY === 0)
      await this.snapshots.put(key, folded).catch(() => undefined);
  }

  /** Folds up to a commit, unless the cache is there already. */
  private async reach<State extends Stamp>(
    aggregate: Aggregate<State>,
    ref: Prompted,
    target: StoredCommit,
  ): Promise<Folded<State>> {
    const key = keyOf(aggregate, ref);
    let known = this.cache.get(key) as Folded<State> | undefined;
    if (known && known.position >= target.position) return known;
    if (target.commit.version - (known?.state.version ?? 0) > SNAPSHOT_EVERY)
      known = ((await this.snapshots.get(key)) as Folded<State> | undefined) ?? known;
    if (known && known.position >= target.position) return known;
    const atHand = deliveredFor(aggregate, ref)?.earlier;
    return this.remember(key, await replayTo(this.store, aggregate, known, target, atHand));
  }

  private remember<State extends Stamp>(key: string, folded: Folded<State>): Folded<State> {
    if (folded.position > (this.cache.peek(key)?.position ?? 0)) this.cache.set(key, folded);
    return folded;
  }
}

export function keyOf({ kind }: { kind: string }, { workspace, id }: Ref): string {
  return `${workspace}.${kind}.${id}`;
}

export function deliveredFor(
  { kind }: { kind: string },
  { id, delivered }: Prompted,
): Prompted['delivered'] {
  const commit = delivered?.commit;
  return commit?.aggregateKind === kind && commit.aggregateId === id ? delivered : undefined;
}
