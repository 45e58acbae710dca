import { PullRequestState } from '@cadre/contracts';
import {
  adoptPullRequest,
  awaitsLanding,
  branchOf,
  commitMessage,
  inert,
  intendLanding,
  proposed,
  pullRequestText,
  Refusal,
  type HostedPullRequest,
  type Issue,
  type Landing,
} from '@cadre/domain';
import { blame, build, refused } from './landing-commit.js';
import type { LandingSite } from './landing-site.js';
import type { PullRequestWatch } from './pull-request-watch.js';

/** Puts an approved change in its issue's pull request. It can be cut short anywhere and begun again. */
export class Proposal {
  constructor(
    private readonly watch: PullRequestWatch,
    private readonly openSite: () => Promise<LandingSite>,
  ) {}

  /** Says why the change cannot be proposed, if so. */
  async make(): Promise<Landing | undefined> {
    const { watch } = this;
    const built = watch.issue;
    await this.catchUp();
    if (!awaitsLanding(watch.issue, built.change?.digest)) return undefined;
    const site = await this.openSite();
    const branch = await watch.branch();
    const before = await branch.head();
    // An earlier try may have got as far as the push.
    if (before !== undefined && built.intents.includes(before))
      return this.publish(await this.catchUp(), { head: before, approved: before });

    const tip = await site.mirror.tip();
    const approved = await checkedCommit(site, built, tip, watch.source.check);
    if (typeof approved !== 'string') return approved;

    // The check took its time, and people may have used it.
    const existing = await this.reopened(await this.catchUp());
    const from = await branch.head();
    const earlier = watch.issue.pullRequest?.approvedHead ?? '';
    const head = await branch.headWith(approved, from, earlier).catch(asRefused);
    if (typeof head !== 'string') return head;
    await watch.decide((issue) =>
      intendLanding(issue, built, { oldTip: from ?? '', newTip: head, commit: approved }),
    );
    if (!watch.issue.intents.includes(approved)) return undefined;
    const pushed = await branch.move(from, head);
    if (pushed.kind === 'refused') return refused(pushed.reason);
    return pushed.kind === 'published' ? this.publish(existing, { head, approved }) : undefined;
  }

  /** The host is asked before anything is opened, since the log may have missed what happened there. */
  private async catchUp(): Promise<HostedPullRequest | undefined> {
    const { watch } = this;
    const found = await watch.pulls.find(branchOf(watch.issue));
    if (!found) return undefined;
    await watch.decide((issue) => adoptPullRequest(issue, found));
    return watch.settle(found);
  }

  /** This comes before the push: a host reopens no pull request whose branch has changed. */
  private async reopened(
    found: HostedPullRequest | undefined,
  ): Promise<HostedPullRequest | undefined> {
    const { watch } = this;
    if (found?.state !== PullRequestState.CLOSED || !awaitsLanding(watch.issue)) return found;
    const reopened = await watch.pulls.reopen(found.number);
    if (reopened) await watch.decide((issue) => adoptPullRequest(issue, reopened));
    return reopened;
  }

  private async publish(
    existing: HostedPullRequest | undefined,
    heads: { head: string; approved: string },
  ): Promise<Landing | undefined> {
    const { issue, pulls, source } = this.watch;
    if (!awaitsLanding(issue)) return undefined;
    const text = pullRequestText(issue, heads.approved);
    const seen =
      existing?.state === PullRequestState.OPEN
        ? await pulls.update(existing, source.branch, text)
        : await pulls.open(branchOf(issue), source.branch, text).catch(asRefused);
    if ('kind' in seen) return seen;
    // It may have been merged or closed just before the push, and then this change is no part of it.
    if (seen.state !== PullRequestState.OPEN) await this.watch.settle(seen);
    else await this.watch.decide((current) => proposed(current, seen, heads));
    return undefined;
  }
}

/** The change as one commit on the tip, once the source's check has passed on it. */
async function checkedCommit(
  site: LandingSite,
  issue: Issue,
  tip: string,
  check: string,
): Promise<string | Landing> {
  const commit = await build(site, issue, tip, inert(commitMessage(issue)));
  if (typeof commit !== 'string') return commit;
  const { change } = issue;
  const hasPassed =
    change?.check?.passed &&
    change.check.command === check &&
    change.tree === (await site.mirror.treeOf(commit));
  const failure = hasPassed ? undefined : await site.check(commit);
  return failure === undefined ? commit : blame(site, failure, await site.check(tip));
}

/** A plain no leaves no doubt about what happened. */
function asRefused(error: unknown): Landing {
  if (error instanceof Refusal && error.code !== 'unavailable') return refused(error.message);
  throw error;
}
