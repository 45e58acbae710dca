import { PullRequestState, Reason } from '@cadre/contracts';
import {
  branchOf,
  endPullRequest,
  NO_FEEDBACK,
  observePullRequest,
  openPullRequest,
  waitsFor,
  type ConnectedSource,
  type Decide,
  type HostedPullRequest,
  type Issue,
  type Workspace,
} from '@cadre/domain';
import type { Mirrors, PullRequests, SideBranch } from '@cadre/git';

export interface Surroundings {
  readonly workspace: Workspace;
  readonly source: ConnectedSource;
  readonly mirrors: Mirrors;
  readonly pulls: PullRequests;
  readonly now: () => number;
  readonly record: (rule: Decide<Issue>) => Promise<Issue>;
}

/** Keeps one issue level with its pull request. */
export class PullRequestWatch {
  readonly source: ConnectedSource;
  readonly pulls: PullRequests;

  constructor(
    /** As of the last decision. */
    public issue: Issue,
    private readonly around: Surroundings,
  ) {
    this.source = around.source;
    this.pulls = around.pulls;
  }

  branch(): Promise<SideBranch> {
    return this.around.mirrors.sideBranch(this.source, branchOf(this.issue));
  }

  async decide(rule: Decide<Issue>): Promise<void> {
    this.issue = await this.around.record(rule);
  }

  async look(): Promise<void> {
    const known = openPullRequest(this.issue);
    if (!known) return;
    const seen = await this.settle(await this.pulls.read(known.number, branchOf(this.issue)));
    if (known.withdrawn || seen.state !== PullRequestState.OPEN) return;
    // For a while after a push, a host can still show the head before it.
    if (seen.head !== known.head && seen.head !== (await (await this.branch()).head())) return;
    const feedback = waitsFor(this.issue, Reason.PULL_REQUEST)
      ? await this.pulls.feedback(seen)
      : NO_FEEDBACK;
    const { workspace, now } = this.around;
    await this.decideOnWhatWasSeen((issue) =>
      observePullRequest(issue, workspace, seen, feedback, now()),
    );
  }

  /** Closes a pull request that was withdrawn, and records the end of one that has ended. */
  async settle(shown: HostedPullRequest): Promise<HostedPullRequest> {
    const known = openPullRequest(this.issue);
    if (known?.number !== shown.number) return shown;
    const seen =
      known.withdrawn && shown.state === PullRequestState.OPEN ? await this.close(shown) : shown;
    if (seen.state === PullRequestState.OPEN) return seen;
    const arrived = seen.state === PullRequestState.MERGED && (await this.holds(seen.mergedCommit));
    await this.decideOnWhatWasSeen((issue) => endPullRequest(issue, seen, arrived));
    return seen;
  }

  /** While the host was asked, another integrator may have closed it and reopened it for a retry. */
  private async close(shown: HostedPullRequest): Promise<HostedPullRequest> {
    await this.decide(() => []);
    if (!openPullRequest(this.issue)?.withdrawn) return shown;
    await this.pulls.close(shown.number);
    return this.pulls.read(shown.number, branchOf(this.issue));
  }

  /** Dependants start from the tip, so the issue is not done before git can fetch the commit. */
  private async holds(commit: string): Promise<boolean> {
    const mirror = await this.around.mirrors.open(this.source);
    return mirror.contains(await mirror.tip(), commit);
  }

  /** Another integrator may have pushed or reopened since, and then what was seen is out of date. */
  private decideOnWhatWasSeen(rule: Decide<Issue>): Promise<void> {
    const { pullRequest: before, intents } = this.issue;
    return this.decide((issue) =>
      issue.pullRequest?.approvedHead === before?.approvedHead &&
      issue.intents.length === intents.length
        ? rule(issue)
        : [],
    );
  }
}
