import type { Fact } from '@cadre/contracts';
import {
  applyCommit,
  servicesToWake,
  type Aggregate,
  type AggregateKind,
  type Decide,
  type ServiceName,
  type Stamp,
} from '../aggregate.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Dice } from './dice.test-support.js';

/** Work in progress. Wherever it yields, as a service would await, anything else may happen. */
export type Task<Result = void> = Generator<undefined, Result, undefined>;

export interface Prompt {
  readonly service: ServiceName;
  readonly kind: AggregateKind;
  readonly id: string;
  readonly facts: readonly Fact[];
}

export interface Commit<State = Stamp> {
  readonly kind: AggregateKind;
  readonly before: State;
  readonly after: State;
  readonly facts: readonly Fact[];
}

/** What agents do every time. Chance alone would end any loop, and so hide a missing limit. */
export const HABITS = ['mention', 'fail', 'be interrupted', 'object', 'delegate'] as const;

interface Scheduled {
  readonly task: Task;
  at: number;
  /** A handler acknowledges last, so its prompt comes again if it dies. */
  readonly prompt?: Prompt;
}

/** A log, and a bus that delays, reorders and repeats. */
export class World {
  readonly commits: Commit[] = [];
  /** What has been pushed. */
  readonly branch: { commit: string; issue: string; digest: string }[] = [];
  readonly actionsRun: string[] = [];
  /** The repositories that an integrator is working on. */
  readonly turnsTaken = new Set<string>();
  habit?: (typeof HABITS)[number] | undefined;
  now = 0;

  private readonly states = new Map<string, { aggregate: Aggregate<never>; state: Stamp }>();
  private readonly histories = new Map<string, Commit[]>();
  private readonly tasks = new Set<Scheduled>();

  constructor(
    readonly dice: Dice,
    public workspace: Workspace,
    private readonly handle: (world: World, prompt: Prompt) => Task,
    private readonly inspect: (world: World, commit: Commit) => void,
  ) {}

  load<State extends Stamp>(aggregate: Aggregate<State>, id: string): State {
    const known = this.states.get(`${aggregate.kind} ${id}`)?.state as State | undefined;
    return known ?? aggregate.initial({ workspace: 'acme', id, version: 0, updatedAt: this.now });
  }

  all<State extends Stamp>({ kind }: Aggregate<State>): State[] {
    return [...this.states.values()]
      .filter(({ aggregate }) => aggregate.kind === kind)
      .map(({ state }) => state as State);
  }

  history<State extends Stamp>({ kind }: Aggregate<State>, id: string): Commit<State>[] {
    return (this.histories.get(`${kind} ${id}`) ?? []) as Commit<State>[];
  }

  change<State extends Stamp>(
    aggregate: Aggregate<State>,
    id: string,
    decide: Decide<State>,
  ): State {
    const before = this.load(aggregate, id);
    const facts = decide(before);
    if (facts.length === 0) return before;
    const { kind } = aggregate;
    const stamp = { workspace: 'acme', id, version: before.version + 1, updatedAt: this.now };
    const after = applyCommit(aggregate, before, stamp, facts);
    this.states.set(`${kind} ${id}`, {
      aggregate: aggregate as unknown as Aggregate<never>,
      state: after,
    });
    const commit = { kind, before, after, facts };
    this.commits.push(commit);
    this.histories.set(`${kind} ${id}`, [...this.history(aggregate, id), commit]);
    this.inspect(this, commit);
    for (const service of servicesToWake(aggregate, after, facts)) {
      do this.prompt({ service, kind, id, facts });
      while (this.dice.chance(10));
    }
    return after;
  }

  /** The reconciler. It is kept for what only it can do, so that it hides no missing wake-up. */
  sweep(which: 'all duties' | 'deadlines'): void {
    for (const { aggregate, state } of this.states.values()) {
      for (const { service, from } of aggregate.duties?.(state as never) ?? []) {
        if (which === 'all duties' || from !== undefined)
          this.prompt({ service, kind: aggregate.kind, id: state.id, facts: [] });
      }
    }
  }

  start(task: Task, prompt?: Prompt): void {
    this.tasks.add({ task, prompt, at: this.now + this.delay() });
  }

  /** False once nothing is left to do within that many steps. */
  isBusyAfter(steps: number): boolean {
    for (let step = 0; step < steps && this.tasks.size > 0; step++) {
      const next = [...this.tasks].reduce((a, b) => (b.at < a.at ? b : a));
      this.now = next.at;
      next.at += this.delay();
      if (next.prompt && this.dice.chance(2)) {
        this.tasks.delete(next);
        this.prompt(next.prompt);
      } else if (next.task.next().done) this.tasks.delete(next);
    }
    return this.tasks.size > 0;
  }

  private prompt(prompt: Prompt): void {
    this.start(this.handle(this, prompt), prompt);
  }

  /** Now and then a task is held up for as long as several runs take. */
  private delay(): number {
    return 1 + this.dice.below(this.dice.chance(4) ? 1_000 : 10);
  }
}
