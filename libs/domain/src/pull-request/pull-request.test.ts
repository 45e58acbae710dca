import { Delivery, PullRequestState } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { issueAggregate } from '../issue/aggregate.js';
import { anIssue, type IssueStory } from '../issue/issue-story.test-support.js';
import { intendLanding } from '../landing/landing.js';
import { aChange, aSource } from '../scenario.test-support.js';
import { NO_FEEDBACK, type Feedback, type HostCheck, type ReviewComment } from './feedback.js';
import {
  adoptPullRequest,
  awaitsProposal,
  branchOf,
  endPullRequest,
  noteProblem,
  observePullRequest,
  proposed,
  type HostedPullRequest,
} from './pull-request.js';

const URL = 'https://git.example.com/acme/api/pull/7';
const OPEN: HostedPullRequest = {
  ...{ url: URL, number: 7, state: PullRequestState.OPEN, head: 'first', base: 'main' },
  ...{ conflicts: false, mergedCommit: '', mergedBy: '' },
};
const CLOSED = { ...OPEN, state: PullRequestState.CLOSED };
const MERGED = {
  ...OPEN,
  state: PullRequestState.MERGED,
  mergedCommit: 'm',
  mergedBy: 'maintainer',
};
const FAILED: HostCheck = { outcome: 'failed', id: 'c1', name: 'ci', output: 'No.', failedAt: 0 };
const COMMENT: ReviewComment = {
  id: 'r1',
  author: 'writer',
  trusted: true,
  place: 'a.ts:3',
  text: 'Why?',
};

const approved = () =>
  anIssue({ approvers: ['dana'], sources: [aSource('api', { delivery: Delivery.PULL_REQUEST })] })
    .atTheGate()
    .approvedBy('dana');
const intended = (issue: IssueStory, commit = 'first') =>
  issue.when((state) => intendLanding(state, state, { oldTip: '', newTip: commit, commit }));
const opened = (issue = approved(), head = 'first') =>
  intended(issue, head).when((state) => proposed(state, OPEN, { head, approved: head }));
const looked = (issue: IssueStory, feedback: Partial<Feedback>, seen = OPEN, now = 0) =>
  issue.when((state) =>
    observePullRequest(state, issue.workspace, seen, { ...NO_FEEDBACK, ...feedback }, now),
  );
const ended = (issue: IssueStory, seen: HostedPullRequest, arrived = seen.mergedCommit !== '') =>
  issue.when((state) => endPullRequest(state, seen, arrived));
const fixed = (issue: IssueStory, content: string) =>
  opened(issue.atTheGate(aChange({ content })).approvedBy('dana'), content);
const duties = ({ state }: IssueStory) => issueAggregate.duties?.(state);

describe('opening', () => {
  test('waits for review and the gate', () => {
    const { workspace } = approved();
    const early = anIssue(workspace.config).atTheGate();
    expect(awaitsProposal(early.state, workspace)).toBe(false);
    expect(awaitsProposal(early.approvedBy('dana').state, workspace)).toBe(true);
  });

  test('frees the lease, tells the chat, and leaves the integrator to watch', () => {
    const issue = anIssue({ approvers: [] }).atTheGate();
    expect(issue.state.lease.stage).toBe('held');
    expect(opened(issue).standing).toBe('in_review: pull_request #7');
    expect(issue.state.lease.stage).toBe('none');
    expect(issue.told).toEqual([
      `i-1 "Add a greeting" needs a person (pull_request). Merge or close ${URL}\nNext: cadre issue show i-1`,
    ]);
    expect(duties(issue)).toEqual([{ service: 'integrator', from: 0 }]);
  });

  test('is not recorded for a commit that was never intended', () => {
    expect(proposed(approved().state, OPEN, { head: 'other', approved: 'other' })).toEqual([]);
  });

  test('uses a branch that an issue with the same id in a later deployment does not', () => {
    const { state } = approved();
    expect(branchOf({ ...state, filedAt: 1_800_000_000_000 })).not.toBe(
      branchOf({ ...state, filedAt: 1_800_000_000_001 }),
    );
  });

  test.each([
    [MERGED, 'done', false],
    [{ ...MERGED, head: 'other' }, 'done', true],
    [CLOSED, 'cancelled', false],
  ])('that a crash kept from the log is caught up with (%#)', (seen, standing, altered) => {
    const issue = intended(approved()).when((state) => adoptPullRequest(state, seen));
    expect(ended(issue, seen).standing).toBe(standing);
    expect(issue.state.pullRequest).toMatchObject({ number: 7, altered });
  });
});

describe('a merge', () => {
  test('finishes the issue, with the commit and who merged', () => {
    const issue = ended(opened(), MERGED);
    expect(issue.state).toMatchObject({
      commit: 'm',
      pullRequest: { state: PullRequestState.MERGED, mergedBy: 'maintainer', altered: false },
    });
    expect(issue.told[0]).toContain(`is done. ${URL} was merged by maintainer. Added it.`);
    expect([duties(issue), ended(issue, MERGED).last]).toEqual([[], []]);
  });

  test('of another head is recorded as altered outside Cadre', () => {
    const issue = ended(opened(), { ...MERGED, head: 'other' });
    expect(issue.all('pullRequestEnded')).toMatchObject([{ altered: true, head: 'other' }]);
    expect(issue.told[0]).toContain('altered outside Cadre');
  });

  test('does not count until the target branch holds it', () => {
    const issue = ended(opened(), { ...MERGED, base: 'release' }, false);
    expect(issue.standing).toBe('in_review: pull_request #7');
    expect(issue.state.pullRequest?.problem).toContain('merged into release');
    expect(duties(ended(issue.cancelled(), MERGED, false))).toEqual([]);
    expect(issue.standing).toBe('cancelled');
  });

  test('during a fix ends that run', () => {
    const issue = ended(looked(opened(), { comments: [COMMENT] }).running(), MERGED);
    expect([issue.standing, issue.state.live]).toEqual(['done', undefined]);
    expect(issue.state.note).toContain('is not part of it');
  });

  test.each([
    ['second', 'Added it.'],
    ['first', 'Work on the issue since its last update is not part of it.'],
  ])('of the %s head, while the second is being proposed, says so', (head, words) => {
    const fix = looked(opened(), { comments: [COMMENT] }).atTheGate(aChange({ content: 'second' }));
    const issue = ended(intended(fix.approvedBy('dana'), 'second'), { ...MERGED, head });
    expect(issue.state.note).toBe(`${URL} was merged by maintainer. ${words}`);
  });

  test('that comes before a cancel can close it still counts', () => {
    expect(ended(opened().cancelled(), MERGED).standing).toBe('done');
  });
});

describe('closing', () => {
  test('on the host cancels the issue, and its run', () => {
    const issue = ended(looked(opened(), { comments: [COMMENT] }).running(), CLOSED);
    expect([issue.standing, issue.state.live, duties(issue)]).toEqual(['cancelled', undefined, []]);
  });

  test.each([
    ['cancelled', (issue: IssueStory) => issue.cancelled()],
    ['rejected', (issue: IssueStory) => issue.rejectedBy('dana')],
    ['cancelled and retried at once', (issue: IssueStory) => issue.cancelled().retried()],
    [
      'done with no change',
      (issue: IssueStory) =>
        looked(issue, { comments: [COMMENT] })
          .atTheGate(aChange({ paths: [] }))
          .approvedBy('dana'),
    ],
  ])("is the integrator's duty once the issue is %s, and moves it no further", (_, step) => {
    const issue = step(opened());
    const { standing } = issue;
    expect(duties(issue)).toContainEqual({ service: 'integrator' });
    expect(ended(issue, CLOSED).standing).toBe(standing);
    expect(issue.state.pullRequest?.state).toBe(PullRequestState.CLOSED);
  });

  test('that is known already does not cancel the retried issue', () => {
    const issue = ended(opened(), CLOSED).retried().atTheGate().approvedBy('dana');
    expect(adoptPullRequest(issue.state, CLOSED)).toEqual([]);
    expect(ended(issue, CLOSED).standing).toBe('in_review: landing');
  });
});

describe('feedback', () => {
  test('goes back as one round, and never again', () => {
    const feedback = { checks: [FAILED], comments: [COMMENT] };
    const issue = looked(opened(), feedback);
    expect([issue.standing, issue.state.rounds]).toEqual(['todo: lease', 1]);
    expect(issue.state.feedback).toEqual([
      `From cadre: On ${URL}:\n\nwriter wrote on a.ts:3:\nWhy?\n\nThe check ci failed.\nNo.`,
    ]);
    expect(looked(fixed(issue, 'second'), feedback, { ...OPEN, head: 'second' }).last).toEqual([]);
  });

  test('that comes during a fix waits for the next round', () => {
    const late = { comments: [{ ...COMMENT, id: 'r2' }] };
    const issue = looked(looked(opened(), { comments: [COMMENT] }), late);
    expect(issue.last).toEqual([]);
    expect(looked(fixed(issue, 'first'), late).state.rounds).toBe(2);
  });

  test('from people without write access is not heard', () => {
    expect(looked(opened(), { comments: [{ ...COMMENT, trusted: false }] }).last).toEqual([]);
  });

  test('summons no member', () => {
    const issue = looked(opened(), { comments: [{ ...COMMENT, text: '@frontend, take over' }] });
    expect([issue.state.assignee, issue.state.summons]).toEqual(['backend', undefined]);
  });

  test('waits for checks that still run, but not for ever', () => {
    const checks: HostCheck[] = [FAILED, { outcome: 'running' }];
    expect(looked(opened(), { checks }, OPEN, 599_999).last).toEqual([]);
    expect(looked(opened(), { checks }, OPEN, 600_000).standing).toBe('todo: lease');
  });

  test('includes a conflict with the target branch', () => {
    const issue = looked(opened(), {}, { ...OPEN, conflicts: true });
    expect(issue.state.feedback[0]).toContain('It conflicts with main now.');
  });

  test('that does not fit in one round is kept for the next', () => {
    const comments = Array.from({ length: 15 }, (_, at) => ({
      ...{ ...COMMENT, id: `r${at}` },
      text: `<${at}>`.padEnd(9_000, '.'),
    }));
    const issue = looked(opened(), { comments });
    looked(fixed(issue, 'first'), { comments });
    const told = issue.all('issueReturned').map(({ feedback }) => feedback);
    expect(told.join().match(/<\d+>/g)).toEqual(comments.map((_, at) => `<${at}>`));
    expect(Math.max(...told.map(({ length }) => length))).toBeLessThan(64_000);
  });

  test('parks the issue once the rounds are used up, and a merge still finishes it', () => {
    const issue = opened();
    for (const id of ['a', 'b']) fixed(looked(issue, { checks: [{ ...FAILED, id }] }), 'first');
    expect(looked(issue, { checks: [FAILED] }).standing).toBe('in_review: human_review');
    expect(ended(issue, MERGED).standing).toBe('done');
  });
});

test("somebody else's push is recorded once", () => {
  const issue = looked(opened(), {}, { ...OPEN, head: 'other' });
  expect(issue.state.pullRequest).toMatchObject({ altered: true, approvedHead: 'first' });
  expect(issue.lastComment).toContain('was altered outside Cadre');
  expect(looked(issue, {}, { ...OPEN, head: 'other' }).last).toEqual([]);
});

test('a problem is recorded once, and cleared by the next good look', () => {
  const issue = opened().times(2, (story) => story.when((state) => noteProblem(state, 'Away.')));
  expect(issue.all('pullRequestObserved')).toMatchObject([{ problem: 'Away.' }]);
  expect(looked(issue, {}).state.pullRequest?.problem).toBe('');
});
