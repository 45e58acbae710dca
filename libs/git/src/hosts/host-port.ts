import type { Feedback, HostedPullRequest, PullRequestText } from '@cadre/domain';
import type { Login, Need } from '../remote-url.js';

/** What Cadre needs of a kind of host. `repository` is the path in the source's URL. */
export interface Host {
  /** What git signs in with, by this host's own credential for pushing. */
  login(repository: string, need: Need): Promise<Login>;
  /** What git signs in with, given any token of this host. */
  loginWith(token: string): Login;
  pullRequests(repository: string, signal: AbortSignal): PullRequests;
}

/**
 * One repository's pull requests. Every failure is a `Refusal`, and `unavailable` means that the
 * request may or may not have had its effect.
 */
export interface PullRequests {
  /** The open one from this branch, or else the newest. */
  find(branch: string): Promise<HostedPullRequest | undefined>;
  read(number: number, branch: string): Promise<HostedPullRequest>;
  /** Gives the one that is open already, if there is one. */
  open(branch: string, base: string, text: PullRequestText): Promise<HostedPullRequest>;
  update(shown: HostedPullRequest, base: string, text: PullRequestText): Promise<HostedPullRequest>;
  close(number: number): Promise<void>;
  /** Undefined when the host will not, as after its branch was deleted. */
  reopen(number: number): Promise<HostedPullRequest | undefined>;
  feedback(pullRequest: HostedPullRequest): Promise<Feedback>;
  /** Refuses unless it may read all that following a pull request takes. Changes nothing. */
  probe(commit: string): Promise<void>;
}
