import {
  issueFacts,
  type Performed,
  type Report,
  type ReviewTask,
  type RunSession,
  type Trade,
} from '@cadre/agents';
import { BlobStore } from '@cadre/bus';
import { RunKind, Verdict } from '@cadre/contracts';
import {
  claimReview,
  clip,
  finishReview,
  issueAggregate,
  nextReviewer,
  reviewPurpose,
  requireSource,
  type Claim,
  type Issue,
  type Judgement,
} from '@cadre/domain';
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
    private readonly mirrors: Mirrors,
    private readonly blobs: BlobStore,
  ) {}

  owns(run: Claim): boolean {
    return run.kind === RunKind.REVIEW;
  }

  isDue(issue: Issue): boolean {
    return nextReviewer(issue) !== undefined;
  }

  async perform(issue: Issue, session: RunSession): Promise<Performed<Judgement>> {
    const { workspace, change } = issue;
    const source = requireSource(session.workspace, issue.draft.source);
    const mirror = await this.mirrors.open(source);
    const imported = await importChange(
      { blobs: this.blobs, workspace, source: source.name, mirror },
      change,
    );
    const task: ReviewTask = {
      kind: 'review',
      purpose: reviewPurpose(issue),
      ...issueFacts(issue),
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
    const { ending } = await session.ask(task, job);
    if ('failure' in ending) return { ending: { kind: 'failed', cause: ending.failure } };
    return { ending: judgementOf(ending.report), comment: ending.report.comment ?? undefined };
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
