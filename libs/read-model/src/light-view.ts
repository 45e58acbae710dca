import { create } from '@bufbuild/protobuf';
import { IssueSchema, Reason, RunOutcome, type Issue } from '@cadre/contracts';
import { waitsFor } from '@cadre/domain';

/** An issue as a card or a line needs it. Of its runs it keeps the live one. */
export function lightView(view: Issue): Issue {
  return {
    ...view,
    body: '',
    comments: [],
    reviews: [],
    decisions: [],
    runs: hasLiveRun(view) ? view.runs.slice(-1) : [],
    change: view.change && { ...view.change, files: [], summary: '', check: undefined },
  };
}

/** What `lightView` leaves out. Encoded, with the light view after it, it decodes as the whole. */
export function detailsOf(view: Issue): Issue {
  const { body, comments, reviews, decisions, runs, change } = view;
  return create(IssueSchema, {
    body,
    comments,
    reviews,
    decisions,
    runs: hasLiveRun(view) ? runs.slice(0, -1) : runs,
    change: change && { files: change.files, summary: change.summary, check: change.check },
  });
}

/** Whether a member's run is the next step, so that a pause would hold the issue up. */
export function awaitsRun(view: Issue): boolean {
  return (
    view.actor !== '' &&
    waitsFor(view, Reason.CAPACITY, Reason.REVIEW, Reason.APPROVAL) &&
    !hasLiveRun(view)
  );
}

function hasLiveRun({ runs }: Issue): boolean {
  return runs.at(-1)?.outcome === RunOutcome.UNSPECIFIED;
}
