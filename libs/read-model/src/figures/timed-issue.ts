import { nameOf, Reason, Status } from '@cadre/contracts';
import { issueAggregate, type Aggregate, type Issue, type Standing } from '@cadre/domain';

export interface Stay {
  /** Status, waiting reason and whether it needs a person: `in_review approval true`. */
  readonly stage: string;
  readonly since: number;
}

export interface TimedIssue extends Issue {
  /** What the last commit that moved it did, all its moves taken together. */
  readonly move?: { readonly version: number; readonly from?: Stay; readonly to: Stay };
}

/** An issue that also knows since when it stands as it does, which no rule needs. */
export const timedIssueAggregate: Aggregate<TimedIssue> = {
  ...issueAggregate,
  evolve(issue, fact) {
    const next = issueAggregate.evolve(issue, fact);
    if (fact.case !== 'issueMoved') return next;
    const { move, version, updatedAt } = issue;
    const from = move?.version === version ? move.from : move?.to;
    const stage = stageOf(next);
    const to = from?.stage === stage ? from : { stage, since: updatedAt };
    return { ...next, move: { version, from, to } };
  },
};

function stageOf({ status, waiting }: Standing): string {
  const reason = waiting ? nameOf(Reason, waiting.reason) : 'none';
  return `${nameOf(Status, status)} ${reason} ${String(waiting?.needsPerson === true)}`;
}
