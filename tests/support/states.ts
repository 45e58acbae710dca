import type { Commit } from '@cadre/contracts';
import {
  applyCommit,
  issueAggregate,
  planAggregate,
  repositoryAggregate,
  sessionAggregate,
  type Aggregate,
  type Duty,
  type Issue,
  type Plan,
  type Repository,
  type Session,
  type Stamp,
} from '@cadre/domain';
import { factsOf, timeOf } from '@cadre/event-log';

/** The aggregates of one workspace, folded straight from its commits. */
export class States {
  readonly issues = new Map<string, Issue>();
  readonly plans = new Map<string, Plan>();
  readonly sessions = new Map<string, Session>();
  readonly repositories = new Map<string, Repository>();
  /** Those that some service has a duty to. */
  owed: { kind: string; state: Stamp; duties: Duty[] }[] = [];

  fold(commit: Commit) {
    this.foldInto(this.issues, issueAggregate, commit);
    this.foldInto(this.plans, planAggregate, commit);
    this.foldInto(this.sessions, sessionAggregate, commit);
    this.foldInto(this.repositories, repositoryAggregate, commit);
  }

  private foldInto<State extends Stamp>(
    states: Map<string, State>,
    aggregate: Aggregate<State>,
    commit: Commit,
  ) {
    const { workspace, aggregateKind: kind, aggregateId: id, version } = commit;
    if (kind !== aggregate.kind) return;
    const stamp = { workspace, id, version, updatedAt: timeOf(commit) };
    const state = applyCommit(aggregate, states.get(id), stamp, factsOf(commit));
    states.set(id, state);
    this.owed = [
      ...this.owed.filter((other) => other.state.id !== id),
      { kind, state, duties: aggregate.duties?.(state) ?? [] },
    ].filter(({ duties }) => duties.length > 0);
  }
}
