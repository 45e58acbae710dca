import { randomUUID } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { CommitSchema, type Fact } from '@cadre/contracts';
import {
  applyCommit,
  Refusal,
  servicesToWake,
  workspaceAggregate,
  workspaceRef,
  type Workspace,
  type Aggregate,
  type Decide,
  type Ref,
  type Stamp,
} from '@cadre/domain';
import { Aggregates, deliveredFor, keyOf, type Prompted } from './aggregates.js';
import type { CommitStore } from './commit-store.js';
import { foldedAt, type Folded } from './folded.js';
import { isLogName, shortId } from './ids.js';
import { KeyedQueue } from './keyed-queue.js';
import type { Snapshots } from './snapshots.js';

/** Why a commit is written, and for whom. */
export interface Cause {
  readonly cause: string;
  /** The service itself, unless it acts for a user. */
  readonly actor?: string;
  readonly idempotencyKey?: string;
}

export interface EventLogOptions {
  readonly store: CommitStore;
  readonly snapshots: Snapshots;
  readonly service: string;
  readonly now: () => number;
}

/** Loads aggregates, and records decisions about them if nobody else did first. */
export class EventLog {
  readonly store: CommitStore;
  readonly now: () => number;
  private readonly aggregates: Aggregates;
  /** Writers in one process take turns, rather than fail each other's appends. */
  private readonly writers = new KeyedQueue();

  constructor(private readonly options: EventLogOptions) {
    this.store = options.store;
    this.now = options.now;
    this.aggregates = new Aggregates(options.store, options.snapshots);
  }

  /** The state as of now, never stale. */
  async find<State extends Stamp>(
    aggregate: Aggregate<State>,
    ref: Ref,
  ): Promise<State | undefined> {
    return (await this.aggregates.current(aggregate, ref))?.state;
  }

  async load<State extends Stamp>(aggregate: Aggregate<State>, ref: Ref): Promise<State> {
    return existing(aggregate, ref, await this.find(aggregate, ref));
  }

  /**
   * A state that holds the delivered commit, and perhaps no later one. That is what a handler that
   * ran at once would have seen, and a later commit brings a prompt of its own.
   */
  async asOf<State extends Stamp>(aggregate: Aggregate<State>, prompt: Prompted): Promise<State> {
    if (!deliveredFor(aggregate, prompt)) return this.load(aggregate, prompt);
    return existing(aggregate, prompt, (await this.aggregates.guess(aggregate, prompt))?.state);
  }

  workspace(name: string): Promise<Workspace> {
    return this.load(workspaceAggregate, workspaceRef(name));
  }

  /** Decides on an aggregate that exists. The rule runs again whenever its state proves stale. */
  async change<State extends Stamp>(
    aggregate: Aggregate<State>,
    ref: Ref,
    cause: Cause,
    decide: Decide<State>,
  ): Promise<State> {
    const folded = await this.write(aggregate, ref, cause, (state) =>
      decide(existing(aggregate, ref, state)),
    );
    return existing(aggregate, ref, folded?.state);
  }

  /** Decides on an aggregate that may have no commit yet. Its version is 0 then. */
  async ensure<State extends Stamp>(
    aggregate: Aggregate<State>,
    ref: Ref,
    cause: Cause,
    decide: Decide<State>,
  ): Promise<State> {
    const blank = (): State =>
      aggregate.initial({
        workspace: ref.workspace,
        id: ref.id,
        version: 0,
        updatedAt: this.now(),
      });
    const folded = await this.write(aggregate, ref, cause, (state) => decide(state ?? blank()));
    return folded?.state ?? blank();
  }

  /** Begins an aggregate under a short id. The same idempotency key always leads to the same one. */
  async begin<State extends Stamp>(
    aggregate: Aggregate<State>,
    { workspace, prefix }: { workspace: string; prefix: string },
    cause: Cause,
    decide: Decide<State>,
  ): Promise<State> {
    const idempotencyKey = cause.idempotencyKey ?? randomUUID();
    for (let collisions = 0; ; collisions++) {
      const ref = { workspace, id: shortId(prefix, `${collisions}:${idempotencyKey}`) };
      const blank = aggregate.initial({ version: 0, updatedAt: this.now(), ...ref });
      const folded = await this.write(aggregate, ref, { ...cause, idempotencyKey }, (state) =>
        state ? [] : decide(blank),
      );
      if (!folded) throw new Error(`a new ${aggregate.kind} was begun with no fact`);
      if (folded.keys[0] === idempotencyKey) return folded.state;
    }
  }

  private write<State extends Stamp>(
    aggregate: Aggregate<State>,
    ref: Ref,
    cause: Cause,
    decide: Decide<State | undefined>,
  ): Promise<Folded<State> | undefined> {
    return this.writers.run(keyOf(aggregate, ref), async () => {
      // The append checks a guess from the cache. A refusal or a no-op needs the leader's word.
      let folded = await this.aggregates.guess(aggregate, ref);
      for (let fresh = false; ; fresh = true) {
        if (fresh) folded = await this.aggregates.current(aggregate, ref);
        if (cause.idempotencyKey && folded?.keys.includes(cause.idempotencyKey)) return folded;
        const facts = fresh ? decide(folded?.state) : tentatively(decide, folded?.state);
        if (facts.length === 0 && fresh) return folded;
        const appended =
          facts.length > 0 && (await this.append(aggregate, ref, cause, folded, facts));
        if (appended) return appended;
      }
    });
  }

  private async append<State extends Stamp>(
    aggregate: Aggregate<State>,
    { workspace, id }: Ref,
    { cause, actor = `service:${this.options.service}`, idempotencyKey }: Cause,
    before: Folded<State> | undefined,
    facts: Fact[],
  ): Promise<Folded<State> | undefined> {
    if (!isLogName(workspace) || !isLogName(id))
      throw new Refusal('invalid', `no ${aggregate.kind} can have that name`);
    const stamp = {
      workspace,
      id,
      version: (before?.state.version ?? 0) + 1,
      updatedAt: this.now(),
    };
    const state = applyCommit(aggregate, before?.state, stamp, facts);
    const commit = create(CommitSchema, {
      id: randomUUID(),
      workspace,
      aggregateKind: aggregate.kind,
      aggregateId: id,
      version: stamp.version,
      previousHash: before?.hash,
      time: timestampFromMs(stamp.updatedAt),
      actor,
      cause,
      correlation: aggregate.correlation?.(state) ?? id,
      idempotencyKey,
      wakes: servicesToWake(aggregate, state, facts),
      events: facts.map((kind) => ({ kind })),
    });
    const stored = await this.store.append(commit, before?.position ?? 0);
    if (stored === 'conflict') return undefined;
    const folded = foldedAt(stored, before, state);
    await this.aggregates.appended(aggregate, folded);
    return folded;
  }
}

function existing<State extends Stamp>(
  { kind }: Aggregate<State>,
  ref: Ref,
  state: State | undefined,
): State {
  if (state) return state;
  const name = kind === 'workspace' ? ref.workspace : ref.id;
  throw new Refusal('not_found', `there is no ${kind} ${JSON.stringify(name.slice(0, 128))}`);
}

function tentatively<State>(decide: Decide<State>, state: State): Fact[] {
  try {
    return decide(state);
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}
