import type { Fact } from '@cadre/contracts';
import type { Aggregate, Claim, RunHistory, RunResult, Stamp, Workspace } from '@cadre/domain';
import type { RunSession } from './run-session.js';

/** What has runs: an issue, a plan or a member's session. */
export type Subject = Stamp & RunHistory;

export interface Kinded {
  readonly kind: string;
}

export type Performed<Ending> = Pick<RunResult<Ending>, 'ending' | 'comment'>;

/** One service's kind of run: the rules that begin and end it, and the work between them. */
export interface Trade<State extends Subject, Ending extends Kinded> {
  readonly aggregate: Aggregate<State>;
  owns(run: Claim): boolean;
  isDue(state: State): boolean;
  /** The chat that is told when the run meets a rate limit. Empty for none. */
  chatOf(state: State): string;
  /** Higher goes first when there is no free slot. */
  priority?(state: State): number;
  claim(state: State, workspace: Workspace, worker: string): Fact[];
  perform(state: State, session: RunSession): Promise<Performed<Ending>>;
  finish(state: State, workspace: Workspace, result: RunResult<Ending>): Fact[];
}
