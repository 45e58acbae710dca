import { PullRequestState } from '@cadre/contracts';
import {
  Refusal,
  type Feedback,
  type HostedPullRequest,
  type PullRequestText,
} from '@cadre/domain';
import type { PullRequests } from '../host-port.js';
import { unless } from './answers.js';
import { statusesOf, type CheckReader } from './check-reader.js';
import { PAGE_SIZE, type Client, type Repository } from './connection.js';
import type { ReviewReader } from './review-reader.js';

const ALL = '/repos/{owner}/{repo}/pulls';
const ONE = '/repos/{owner}/{repo}/pulls/{pull_number}';

/** The part of GitHub's answer that matters here. */
interface Shown {
  readonly html_url: string;
  readonly number: number;
  readonly state: string;
  readonly head: { readonly sha: string };
  readonly base: { readonly ref: string };
  readonly mergeable: boolean | null;
  readonly merged: boolean;
  readonly merge_commit_sha: string | null;
  readonly merged_by: { readonly login: string } | null;
}

export class GitHubPullRequests implements PullRequests {
  constructor(
    private readonly client: Client,
    private readonly at: Repository,
    private readonly reviews: ReviewReader,
    private readonly checks: CheckReader,
  ) {}

  async find(branch: string): Promise<HostedPullRequest | undefined> {
    // The filter takes the owner's present name, which after a transfer is not the one in the URL.
    const { data } = await this.client.request('GET /repos/{owner}/{repo}', { ...this.at });
    const listed = await this.client.paginate(`GET ${ALL}`, {
      ...this.at,
      head: `${data.owner.login}:${branch}`,
      state: 'all',
      per_page: PAGE_SIZE,
    });
    const own = listed.filter(({ head }) => head.ref === branch);
    const found = own.find(({ state }) => state === 'open') ?? own[0];
    return found && this.read(found.number, branch);
  }

  async read(number: number, branch: string): Promise<HostedPullRequest> {
    const { data } = await this.client.request(`GET ${ONE}`, { ...this.at, pull_number: number });
    if (data.head.ref === branch) return hosted(data);
    throw new Refusal('invalid', `${data.html_url} is not from ${branch}: has repo changed?`);
  }

  async open(branch: string, base: string, text: PullRequestText): Promise<HostedPullRequest> {
    try {
      const request = { ...this.at, ...text, head: branch, base };
      return hosted((await this.client.request(`POST ${ALL}`, request)).data);
    } catch (error) {
      if (!(error instanceof Refusal) || !error.message.includes('already exists')) throw error;
      const found = await this.find(branch);
      if (found?.state === PullRequestState.OPEN) return found;
      throw new Refusal('unavailable', error.message);
    }
  }

  update(
    shown: HostedPullRequest,
    base: string,
    text: PullRequestText,
  ): Promise<HostedPullRequest> {
    return this.patch(shown.number, { ...text, ...(shown.base !== base && { base }) });
  }

  async close(number: number): Promise<void> {
    // It is refused for one that was merged meanwhile, which the next look shows.
    await this.patch(number, { state: 'closed' }).catch(unless('wrong_state'));
  }

  reopen(number: number): Promise<HostedPullRequest | undefined> {
    return this.patch(number, { state: 'open' }).catch(unless('wrong_state'));
  }

  async feedback({ number, head }: HostedPullRequest): Promise<Feedback> {
    const { client, at } = this;
    let problem = '';
    // A token that may not read one kind still reads the others.
    const orNone = (error: unknown): never[] => {
      if (!(error instanceof Refusal) || error.code !== 'forbidden') throw error;
      problem ||= error.message;
      return [];
    };
    const comments = await this.reviews.comments(client, at, number).catch(orNone);
    const runs = await this.checks.runsOf(client, at, head).catch(orNone);
    const statuses = await statusesOf(client, at, head).catch(orNone);
    return { comments, checks: [...runs, ...statuses], problem };
  }

  async probe(commit: string): Promise<void> {
    await this.client.request(`GET ${ALL}`, { ...this.at, per_page: 1 });
    await statusesOf(this.client, this.at, commit);
    await this.checks.runsOf(this.client, this.at, commit);
  }

  private async patch(
    number: number,
    fields: Partial<PullRequestText> & { base?: string; state?: 'open' | 'closed' },
  ): Promise<HostedPullRequest> {
    const request = { ...this.at, pull_number: number, ...fields };
    return hosted((await this.client.request(`PATCH ${ONE}`, request)).data);
  }
}

function hosted(shown: Shown): HostedPullRequest {
  const { html_url: url, number, merged } = shown;
  // People will be given it to click on.
  if (!/^https:\/\/[!-~]+$/.test(url))
    throw new Refusal('invalid', 'the host gave a pull request no https address: check api_url');
  const unmerged = shown.state === 'open' ? PullRequestState.OPEN : PullRequestState.CLOSED;
  return {
    url,
    number,
    state: merged ? PullRequestState.MERGED : unmerged,
    head: shown.head.sha,
    base: shown.base.ref,
    conflicts: shown.mergeable === false,
    // Before the merge, it names a trial merge.
    mergedCommit: merged ? (shown.merge_commit_sha ?? '') : '',
    mergedBy: shown.merged_by?.login ?? '',
  };
}
