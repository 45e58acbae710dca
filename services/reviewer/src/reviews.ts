import {
  BoardTools,
  delegatedIn,
  issueFacts,
  type Performed,
  type Report,
  type RunSession,
  type Task,
  type Trade,
} from '@cadre/agents';
import { BlobStore } from '@cadre/bus';
import { RunKind, Verdict } from '@cadre/contracts';
import {
  anchorOfIssue,
  claimReview,
  clip,
  finishReview,
  issueAggregate,
  nextReviewer,
  requireSource,
  reviewPurpose,
  type Claim,
  type Issue,
  type Judgement,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { importChange } from '@cadre/platform';
import { Injectable } from '@nestjs/common';

const DIFF_CHARACTERS = 200_000;
const REMINDER =
  'Your last review ended with no verdict. End this one with a report that holds one.';

/** A member looks at a change in a checkout that is then thrown away. */
@Injectable()
export class Reviews implements Trade<Issue, Judgement> {
  readonly aggregate = issueAggregate;
  readonly claim = claimReview;
  readonly finish = finishReview;

  constructor(
    private readonly log: EventLog,
    private readonly board: BoardTools,
    private readonly mirrors: Mirrors,
    private readonly blobs: BlobStore,
  ) {}

  owns(run: Claim): boolean {
    return run.kind === RunKind.REVIEW;
  }

  isDue(issue: Issue): boolean {
    return nextReviewer(issue) !== undefined;
  }

  chatOf(issue: Issue): string {
    return issue.chat;
  }

  async perform(issue: Issue, session: RunSession): Promise<Performed<Judgement>> {
    const { workspace, change } = issue;
    const source = requireSource(session.workspace, issue.draft.source);
    const mirror = await this.mirrors.open(source);
    const imported = await importChange(
      { blobs: this.blobs, workspace, source: source.name, mirror },
      change,
    );
    const task: Task = {
      kind: 'review',
      purpose: reviewPurpose(issue),
      ...issueFacts(issue, session.run.member),
      feedback: issue.review.reminded ? [REMINDER] : [],
      author: change?.author || issue.assignee || issue.reporter,
      summary: change?.summary ?? '',
      diff: clip(await this.blobs.text(workspace, change?.diffBlob ?? ''), DIFF_CHARACTERS),
      check: change?.check,
    };
    await using job = await session.openJob({
      source,
      mirror,
      commit: imported?.commit ?? (await mirror.tip()),
    });
    const tools = [
      ...this.board.reading(session, issue),
      this.board.filing(session, anchorOfIssue(issue, session.workspace)),
    ];
    const said = await session.ask({ task, job, tools, hasCheckout: true });
    if ('cause' in said) return { ending: said };
    return {
      ending:
        said.outcome === 'delegated' ? await delegatedIn(said, this.log, issue) : judgementOf(said),
      comment: said.comment ?? undefined,
    };
  }
}

function judgementOf({ outcome, verdict, summary }: Report): Performed<Judgement>['ending'] {
  if (outcome === 'question') return { kind: 'question', question: summary };
  if (outcome !== 'done') return { kind: 'failed', cause: `it reported ${outcome}: ${summary}` };
  if (verdict === 'request_changes' && summary.trim() === '')
    return { kind: 'failed', cause: 'it requested changes without saying what to fix' };
  const verdicts = { approve: Verdict.APPROVE, request_changes: Verdict.REQUEST_CHANGES } as const;
  return { kind: 'judged', verdict: verdict ? verdicts[verdict] : undefined, summary };
}
