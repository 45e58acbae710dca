import type { Fact } from '@cadre/contracts';
import type { Aggregate, Claim, RunHistory, RunResult, Stamp, Workspace } from '@cadre/domain';
import type { RunSession } from './run-session.js';

export interface Kinded {
  readonly kind: string;
}

export type Performed<Ending> = Pick<RunResult<Ending>, 'ending' | 'comment'>;

/** One service's kind of run: the rules that begin and end it, and the work between them. */
export interface Trade<State extends Stamp & RunHistory, Ending extends Kinded> {
  readonly aggregate: Aggregate<State>;
  owns(run: Claim): boolean;
  isDue(state: State): boolean;
  /** Higher goes first when there is no free slot. */
  priority?(state: State): number;
  claim(state: State, workspace: Workspace, worker: string): Fact[];
  perform(state: State, session: RunSession): Promise<Performed<Ending>>;
  finish(state: State, workspace: Workspace, result: RunResult<Ending>): Fact[];
}
